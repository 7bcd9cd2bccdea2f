import type { Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";
import { inCheckoutOf } from "./review.ts";

export const worktreeHandlers = {
  "worktree/land": (params, connection, daemon) =>
    inCheckoutOf(params.sessionId, connection, daemon, async (session, actor) =>
      (await daemon.landings.load()).add(session, params, actor),
    ),

  "worktree/discard": ({ sessionId }, connection, daemon) =>
    inCheckoutOf(sessionId, connection, daemon, async (session, actor) =>
      (await import("../../worktrees/discard.ts")).discard(daemon, session, actor),
    ),

  "worktree/restore": ({ sessionId }, connection, daemon) =>
    inCheckoutOf(sessionId, connection, daemon, async (session, actor) =>
      (await import("../../worktrees/discard.ts")).restore(daemon, session, actor),
    ),

  async "attempts/start"(params, { caller, toolSignal }, daemon) {
    const { startAttempts } = await import("../../landing/attempts.ts");
    return startAttempts(daemon, { ...params, cwd: workingFolder(params.cwd) }, caller, toolSignal);
  },

  "attempts/get": ({ sessionId }, connection, daemon) =>
    inCheckoutOf(sessionId, connection, daemon, async (session, actor) =>
      (await import("../../landing/attempts.ts")).compareAttempts(daemon, session, actor),
    ),
} satisfies Partial<Handlers>;
