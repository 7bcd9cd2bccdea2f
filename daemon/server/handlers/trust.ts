import { hash } from "node:crypto";
import { resolve } from "node:path";
import { HearthError } from "../../../protocol/errors.ts";
import { grantFor, ProjectTrust, readIfValid } from "../../config/project-trust.ts";
import type { Trust } from "../../config/trust.ts";
import type { Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const trustHandlers = {
  "trust/get"({ cwd }, _connection, { store }) {
    const trust = new ProjectTrust(workingFolder(cwd), store.trust.grants()).toReview();
    const sources = Object.entries(trust.sources)
      .map(([name, { description }]) => ({ name, description }))
      .filter(({ name }) => name in trust.digests);
    return { root: trust.root, state: trust.state, sources, digest: digestOf(trust) };
  },

  "trust/grant"({ cwd, digest }, _connection, { store }) {
    const trust = new ProjectTrust(workingFolder(cwd), store.trust.grants()).toReview();
    if (digestOf(trust) !== digest) {
      throw new HearthError("Conflict", `${trust.root} changed after it was shown, so nothing was trusted. Try again.`);
    }
    store.trust.grant(grantFor(trust));
    return {};
  },

  "trust/revoke"({ cwd }, _connection, { store }) {
    const grants = store.trust.grants();
    // A folder that has been deleted, or has lost its file, can still be struck off by its path.
    const named = grants.find(({ root }) => root === resolve(cwd))?.root;
    const trusts = new ProjectTrust(named ?? workingFolder(cwd), grants);
    const roots = named && named !== trusts.root ? [named] : trusts.grantedRoots();
    store.transaction(() => {
      for (const root of roots) store.trust.revoke(root);
    });
    return { root: named ?? trusts.root, revoked: roots.length > 0 };
  },

  "trust/list"(_params, _connection, { store }) {
    const states = new Map(store.trust.grants().map((grant) => [grant.root, readIfValid(grant.root, grant)?.state]));
    return {
      projects: store.trust.list().map(({ root, at }) => ({ root, at, state: states.get(root) ?? "suspended" })),
    };
  },
} satisfies Partial<Handlers>;

function digestOf({ root, digests }: Trust): string {
  return hash("sha256", JSON.stringify([root, digests]));
}
