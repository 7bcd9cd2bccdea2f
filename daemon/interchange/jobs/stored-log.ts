import type { Store } from "../../store/store.ts";
import type { Log } from "../common/log.ts";

/** A session as it is now. Events that are appended meanwhile stay out, so each reading gives the same. */
export function storedLog(store: Store, sessionId: string): Log {
  const { title, cwd, createdAt: startedAt, seq } = store.sessions.info(sessionId);
  const { format = "hearth", original = [] } = store.logs.originOf(sessionId) ?? {};
  return {
    header: { format, original, sourceId: sessionId, startedAt, cwd, title: title || undefined, subAgents: [] },
    *events() {
      for (const event of store.events.forwards(sessionId)) {
        yield event;
        if (event.seq === seq) return;
      }
      throw new Error("The session was deleted while it was being exported.");
    },
    prefix: (hash) => store.prefixes.get(hash),
    subAgents: () =>
      store.sessions
        .withDescendants(sessionId)
        .filter((id) => store.sessions.get(id).parent?.sessionId === sessionId)
        .map((id) => storedLog(store, id)),
  };
}
