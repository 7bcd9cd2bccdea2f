import { HearthError } from "../../../protocol/errors.ts";
import { SavedRules } from "../../approvals/saved-rules.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const permissionHandlers = {
  "permissions/list": (where, connection, daemon) => ({ rules: rulesAt(where, connection, daemon).list() }),

  "permissions/add"({ effect, rule, scope, ...where }, connection, daemon) {
    if (scope === "session" && !where.sessionId)
      throw new HearthError("InvalidParams", "A rule for a session needs its sessionId.");
    return rulesAt(where, connection, daemon).add(effect, rule, scope, connection.name);
  },

  "permissions/remove"({ rule, scope, ...where }, connection, daemon) {
    const removed = rulesAt(where, connection, daemon).remove(rule, connection.name, scope);
    if (removed.length > 0) return { removed };
    throw new HearthError("NotFound", `There is no rule ${rule} here. \`hearth permissions [-s ID]\` lists them.`);
  },
} satisfies Partial<Handlers>;

function rulesAt(
  { cwd, sessionId }: { cwd?: string; sessionId?: string },
  { env }: Connection,
  daemon: Daemon,
): SavedRules {
  if (sessionId) {
    const session = daemon.store.sessions.get(sessionId);
    return new SavedRules(daemon, session.cwd, env, session);
  }
  if (!cwd) throw new HearthError("InvalidParams", "Give a cwd or a sessionId.");
  return new SavedRules(daemon, workingFolder(cwd), env);
}
