import type { Handlers } from "../requests/handler.ts";

export const historyHandlers = {
  "session/events"({ sessionId, before, limit, type }, _connection, { store }) {
    const { id, seq } = store.sessions.get(sessionId);
    return { sessionId: id, events: store.events.pageBefore(id, before ?? seq + 1, limit, type) };
  },
} satisfies Partial<Handlers>;
