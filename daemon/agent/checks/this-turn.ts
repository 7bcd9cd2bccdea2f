import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { ModelContext } from "../model/ask.ts";

export function eventsOfTurn({ transcript: { events } }: ModelContext): SessionEvent[] {
  return events.slice(events.findLastIndex(({ type }) => type === "turn.started") + 1);
}

export function repliesIn(turn: ModelContext): EventOf<"assistant.message">[] {
  return eventsOfTurn(turn).filter((event) => event.type === "assistant.message");
}

/** Returns false, and says nothing, if the model was told of `topic` in the events of `since`. */
export function remindOnce(turn: ModelContext, topic: string, text: string, since = eventsOfTurn(turn)): boolean {
  if (since.some((event) => event.type === "context.added" && event.topic === topic)) return false;
  turn.transcript.append({ type: "context.added", topic, text });
  return true;
}
