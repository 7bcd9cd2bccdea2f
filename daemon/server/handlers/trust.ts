import { hash } from "node:crypto";
import { resolve } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError } from "../../../protocol/errors.ts";
import { checkoutOf } from "../../config/files/checkout.ts";
import { otherToolsAt } from "../../config/load-project.ts";
import { type Entry, isGuard, USER_SCOPE } from "../../config/other-tools/survey.ts";
import { grantFor, ProjectTrust, readIfValid } from "../../config/project-trust.ts";
import type { Trust } from "../../config/trust.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const trustHandlers = {
  "trust/get"({ cwd }, { env }, daemon) {
    const { trust, entries, digest } = review(workingFolder(cwd), env, daemon);
    const sources = Object.entries(trust.sources)
      .map(([name, { description }]) => ({ name, description }))
      .filter(({ name }) => name in trust.digests);
    const waiting = entries.filter(({ isConfirmed }) => !isConfirmed);
    const others = [...new Set(waiting.map(({ source }) => source))].map((path) => {
      const own = waiting.filter(({ source }) => source === path);
      return { path, isUsers: own[0]?.scope === USER_SCOPE, description: own.map(({ description }) => description) };
    });
    return { root: trust.root, state: trust.state, sources, others, digest };
  },

  "trust/grant"({ cwd, digest, only }, { env }, daemon) {
    const { store } = daemon;
    const { trust, entries, digest: now } = review(workingFolder(cwd), env, daemon);
    if (now !== digest) {
      throw new HearthError("Conflict", `${trust.root} changed after it was shown, so nothing was trusted. Try again.`);
    }
    store.transaction(() => {
      if (!only) store.trust.grant(grantFor(trust));
      for (const scope of only ? [USER_SCOPE] : new Set(entries.map((entry) => entry.scope))) {
        const own = entries.filter((entry) => entry.scope === scope);
        store.trust.confirm(
          scope,
          own.map((entry) => ({ digest: entry.digest, isGuard: Number(isGuard(entry)) })),
        );
      }
    });
    return {};
  },

  "trust/revoke"({ cwd, only }, _connection, { store }) {
    if (only) return { root: cwd, revoked: store.trust.dropConfirmations(USER_SCOPE) };
    const grants = store.trust.grants();
    // A folder that has been deleted, or has lost its file, can still be struck off by its path.
    const named = grants.find(({ root }) => root === resolve(cwd))?.root;
    const trusts = new ProjectTrust(named ?? workingFolder(cwd), grants);
    const roots = named && named !== trusts.root ? [named] : trusts.grantedRoots();
    store.transaction(() => {
      for (const root of roots) store.trust.revoke(root);
      store.trust.dropConfirmations(checkoutOf(named ?? trusts.root).project);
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

/** All that `hearth trust` asks about in a folder. */
function review(cwd: string, env: Env, { store, config }: Daemon): { trust: Trust; entries: Entry[]; digest: string } {
  const trust = new ProjectTrust(cwd, store.trust.grants()).toReview();
  const { entries = [] } = otherToolsAt(cwd, config.path, store.trust, env) ?? {};
  const digest = hash("sha256", JSON.stringify([trust.root, trust.digests, ...entries.map((entry) => entry.digest)]));
  return { trust, entries, digest };
}
