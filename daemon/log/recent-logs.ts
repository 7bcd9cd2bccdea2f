import { LRUCache } from "lru-cache";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { Steps } from "../../tools/pace.ts";
import type { EventStore } from "../store/events.ts";
import { Conversation } from "./conversation.ts";
import { withoutRewound } from "./rewind.ts";

/** In characters of JSON. A shorter log is read again in well under a millisecond. */
const SHORTEST = 32 * 1024;
const MOST_IN_ALL = 24 * 1024 * 1024;
const KEPT_MS = 15 * 60_000;

interface Log {
  conversation: Conversation;
  size: number;
}

/** The long logs of sessions in use, so that a turn reads only the events that have come since the last. */
export class RecentLogs {
  private readonly logs = new LRUCache<string, Log>({
    maxSize: MOST_IN_ALL,
    sizeCalculation: ({ size }) => size,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly store: EventStore) {}

  /** Gives the reader a conversation of its own, whole as of the last step. No event in it may be changed. */
  *reading(sessionId: string): Steps<Conversation> {
    const kept = this.kept(sessionId);
    // No other reader may extend it between these steps.
    this.logs.delete(sessionId);
    let { conversation, size } = kept ?? { conversation: new Conversation(), size: 0 };
    for (const { event, json } of this.store.withJson(sessionId, conversation.events.at(-1)?.seq)) {
      conversation.add(event);
      if (event.type === "session.undone") conversation = conversationOf(withoutRewound(conversation.events));
      size += json.length;
      yield;
    }
    if (size < SHORTEST) return conversation;
    this.logs.set(sessionId, { conversation, size });
    return conversation.copy();
  }

  /** A log only grows, unless its session was deleted and imported again or a transaction was rolled back. */
  private kept(sessionId: string): Log | undefined {
    const log = this.logs.get(sessionId);
    const last = log?.conversation.events.at(-1);
    return last && this.store.get(sessionId, last.seq)?.at === last.at ? log : undefined;
  }
}

function conversationOf(events: readonly SessionEvent[]): Conversation {
  const conversation = new Conversation();
  for (const event of events) conversation.add(event);
  return conversation;
}
