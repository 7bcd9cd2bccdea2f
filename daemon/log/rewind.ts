import type { EventType, SessionEvent } from "../../protocol/events/events.ts";

/** What history is made of. The rest still holds after a rewind: costs, the prefix, repairs, call ids in use. */
const CONVERSATION = new Set<EventType>([
  "user.message",
  "assistant.message",
  "context.added",
  "history.pruned",
  "history.compacted",
  "history.replaced",
]);

/**
 * The log without the conversation of rewound turns. What is left is the conversation as it once stood, to the byte,
 * so its thinking is still validly signed. Turns are found by id, since a fork numbers its events anew.
 */
export function withoutRewound(log: readonly SessionEvent[]): readonly SessionEvent[] {
  if (!log.some(({ type }) => type === "session.undone")) return log;
  const rewoundTo = new Set<string>();
  const isKept = (event: SessionEvent): boolean => {
    if (event.type === "session.undone" && event.what !== "files") rewoundTo.add(event.turnIds[0] ?? "");
    if (event.type === "turn.started") rewoundTo.delete(event.turnId);
    return rewoundTo.size === 0 || !CONVERSATION.has(event.type);
  };
  return log.toReversed().filter(isKept).reverse();
}

export function rewoundTurns(log: readonly SessionEvent[]): Set<string> {
  return new Set(
    log.flatMap((event) => (event.type === "session.undone" && event.what !== "files" ? event.turnIds : [])),
  );
}
