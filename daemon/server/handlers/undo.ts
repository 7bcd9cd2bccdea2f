import type { Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";
import { requireIdle } from "./sessions.ts";

export const undoHandlers = {
  async "session/undo"(params, { caller }, daemon) {
    const { undoSession } = await import("../../undo/undo-session.ts");
    const session = daemon.store.sessions.get(params.sessionId);
    requireIdle(daemon.store, session, "undo");
    return undoSession(daemon, session, params, caller);
  },

  async "session/diff"({ sessionId, turnId }, _connection, daemon) {
    const { diffSession } = await import("../../undo/undo-session.ts");
    return { diff: await diffSession(daemon.store, daemon.store.sessions.get(sessionId), turnId) };
  },

  async "tools/undo"({ cwd, dryRun }, connection, daemon) {
    const { undoBatch } = await import("../../undo/undo-files.ts");
    return undoBatch(daemon, workingFolder(cwd), connection.caller, dryRun);
  },
} satisfies Partial<Handlers>;
