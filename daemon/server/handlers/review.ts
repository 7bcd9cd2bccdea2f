import type { Session } from "../../store/sessions.ts";
import type { Actor } from "../../worktrees/site.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { requireIdle } from "./sessions.ts";
import { turnHandlers } from "./turns.ts";

/** Runs work on a session's checkout for a client, with git's refusals as errors for the user. */
export async function inCheckoutOf<Outcome>(
  sessionId: string,
  { caller, toolSignal: signal }: Connection,
  { store }: Daemon,
  work: (session: Session, actor: Actor) => Promise<Outcome>,
): Promise<Outcome> {
  const { asRefusal } = await import("../../worktrees/site.ts");
  const session = store.sessions.get(sessionId);
  return work(session, { caller, signal, session }).catch(asRefusal);
}

const load = () => import("../../review/review.ts");

export const reviewHandlers = {
  "review/get": ({ sessionId }, connection, daemon) =>
    inCheckoutOf(sessionId, connection, daemon, async (session, actor) =>
      (await load()).review(daemon, session, actor),
    ),

  "review/keep": (params, connection, daemon) =>
    inCheckoutOf(params.sessionId, connection, daemon, async (session, actor) => {
      await (await load()).keep(daemon, session, params, actor);
      return {};
    }),

  "review/revert": ({ sessionId, hunkIds }, connection, daemon) =>
    inCheckoutOf(sessionId, connection, daemon, async (session, actor) => {
      const requireQuiet = (): void => requireIdle(daemon.store, daemon.store.sessions.get(session.id), "revert");
      return (await load()).revert(daemon, session, hunkIds, actor, requireQuiet);
    }),

  "review/comment": ({ sessionId, id, comments, settings }, connection, daemon) =>
    inCheckoutOf(sessionId, connection, daemon, async (session, actor) => {
      const turnId = id && daemon.store.prompts.turnOfKey(session.id, id);
      if (turnId) return { turnId };
      const text = await (await load()).commentPrompt(daemon, session, comments, actor);
      const prompt = { sessionId, id, text, settings, delivery: "queue", unattended: "wait" } as const;
      return turnHandlers["session/prompt"](prompt, connection, daemon);
    }),

  async "review/summaries"({ sessionIds }, { caller }, daemon) {
    const { summaries } = await import("../../review/summaries.ts");
    return { summaries: await summaries(daemon, sessionIds, caller) };
  },
} satisfies Partial<Handlers>;
