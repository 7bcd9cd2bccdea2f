import type { Handlers } from "../requests/handler.ts";

export const historyHandlers = {
  "session/events"({ sessionId, before, limit }, _connection, { store }) {
    const { id, seq } = store.sessions.get(sessionId);
    return { sessionId: id, events: store.events.pageBefore(id, before ?? seq + 1, limit) };
  },
} satisfies Partial<Handlers>;
