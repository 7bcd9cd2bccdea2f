import { messageOf } from "../../../protocol/errors.ts";
import { requireResumable } from "../../sessions/same-server.ts";
import type { Handlers } from "../requests/handler.ts";

export const workHandlers = {
  "work/get": (_params, _connection, { store }) => ({ pausedSince: store.lasting.pausedSince() }),

  "work/pause"(_params, _connection, { store, turns }) {
    turns.rests.setPaused(true);
    return { pausedSince: store.lasting.pausedSince() };
  },

  async "work/unpause"({ sessionId }, { caller }, daemon) {
    const { store, turns } = daemon;
    const sessions = (sessionId ? [sessionId] : store.lasting.sessions()).map((id) => store.sessions.get(id));
    turns.rests.setPaused(false);
    const lentTo =
      store.watches.count() > 0 ? await (await daemon.watches.load()).lend(caller, sessionId && sessions[0]?.id) : [];
    const resumed = [...new Set(lentTo)];
    const stillPaused: { sessionId: string; reason: string }[] = [];
    for (const session of sessions) {
      if (!session.turnId || !store.lasting.restOf(session.id)?.needsClient) continue;
      try {
        await requireResumable(daemon, session, session.turnId, caller.env);
        turns.resume(session.id, caller);
        resumed.push(session.id);
      } catch (error) {
        stillPaused.push({ sessionId: session.id, reason: messageOf(error) });
      }
    }
    return { resumed, stillPaused };
  },
} satisfies Partial<Handlers>;
