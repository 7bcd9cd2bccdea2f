import { LRUCache } from "lru-cache";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { EventStore } from "../store/events.ts";

/** In characters of JSON. A shorter log is read again in well under a millisecond. */
const SHORTEST = 32 * 1024;
const MOST_IN_ALL = 24 * 1024 * 1024;
const KEPT_MS = 15 * 60_000;

/** The long logs of sessions in use, so that a turn reads only the events that have come since the last. */
export class RecentLogs {
  private readonly logs = new LRUCache<string, { events: SessionEvent[]; size: number }>({
    maxSize: MOST_IN_ALL,
    sizeCalculation: ({ size }) => size,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly store: EventStore) {}

  /** The whole log. Neither the list nor an event may be changed. */
  read(sessionId: string): readonly SessionEvent[] {
    let { events, size } = this.kept(sessionId) ?? { events: [], size: 0 };
    for (const { event, json } of this.store.withJson(sessionId, events.at(-1)?.seq)) {
      events.push(event);
      size += json.length;
    }
    if (size >= SHORTEST) this.logs.set(sessionId, { events, size });
    return events;
  }

  /** A log only grows, unless its session was deleted and imported again or a transaction was rolled back. */
  private kept(sessionId: string): { events: SessionEvent[]; size: number } | undefined {
    const log = this.logs.get(sessionId);
    const last = log?.events.at(-1);
    return last && this.store.get(sessionId, last.seq)?.at === last.at ? log : undefined;
  }
}
