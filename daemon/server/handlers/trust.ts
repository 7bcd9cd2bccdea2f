import { hash } from "node:crypto";
import { resolve } from "node:path";
import { HearthError, isError } from "../../../protocol/errors.ts";
import { projectRoot, readTrust, type Trust } from "../../config/trust.ts";
import type { TrustStore } from "../../store/trust.ts";
import type { Handlers } from "../handler.ts";
import { workingFolder } from "../working-folder.ts";

export const trustHandlers = {
  "trust/get"({ cwd }, _connection, { store }) {
    const trust = readTrust(projectRoot(workingFolder(cwd)), store.trust);
    const sources = Object.entries(trust.sources)
      .map(([name, { description }]) => ({ name, description }))
      .filter(({ name }) => name in trust.digests);
    return { root: trust.root, state: trust.state, sources, digest: digestOf(trust) };
  },

  "trust/grant"({ cwd, digest }, _connection, { store }) {
    const trust = readTrust(projectRoot(workingFolder(cwd)), store.trust);
    if (digestOf(trust) !== digest) {
      throw new HearthError("Conflict", `${trust.root} changed after it was shown, so nothing was trusted. Try again.`);
    }
    store.trust.grant(trust.root, trust.digests);
    return {};
  },

  "trust/revoke"({ cwd }, _connection, { store }) {
    // A folder that has been deleted can still be struck off by its path.
    const root = store.trust.get(resolve(cwd)) ? resolve(cwd) : projectRoot(workingFolder(cwd));
    const revoked = store.trust.get(root) !== undefined;
    store.trust.revoke(root);
    return { root, revoked };
  },

  "trust/list": (_params, _connection, { store }) => ({
    projects: store.trust.list().map(({ root, at }) => ({ root, at, state: stateOf(root, store.trust) })),
  }),
} satisfies Partial<Handlers>;

function digestOf({ root, digests }: Trust): string {
  return hash("sha256", JSON.stringify([root, digests]));
}

function stateOf(root: string, grants: TrustStore): Trust["state"] {
  try {
    return readTrust(root, grants).state;
  } catch (error) {
    if (isError(error, "BadConfig")) return "suspended";
    throw error;
  }
}
