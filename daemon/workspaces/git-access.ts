import type { Env } from "../../protocol/environment.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import type { Folder } from "../../tools/folder.ts";
import type { GitAccess } from "../../tools/git/repository/access.ts";
import type { Config } from "../config/config.ts";
import { denyList } from "../config/deny-list.ts";
import type { Store } from "../store/store.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";

export function gitAccess(
  { store, subscriptions, config }: { store: Store; subscriptions: Subscriptions; config: Config },
  env: Env,
  settings: Settings,
  folder: Folder,
): Omit<GitAccess, "pullLines"> {
  return {
    authorOf: (real, version, since) => store.journal.authorOf(real, version, since),
    sessions: () =>
      store.sessions.places().map(({ id, cwd, turnId }) => ({
        id,
        cwd,
        isInTurn: turnId !== null,
        isAttached: subscriptions.subscribers(id).length > 0,
      })),
    isDenied: (real) => denyList(settings.denyPaths, folder.userHome, config.home)(real),
    worktreeFiles: (cwd) => config.resolve({ env, cwd }).settings.worktreeFiles,
  };
}
