import type { EventType } from "./events.ts";

// Not `turn.ended`, which a prompt that is cancelled in the queue gets while another turn streams.
const LANDINGS: readonly EventType[] = ["assistant.message", "assistant.withdrawn", "tool.finished", "turn.started"];

/** Whether an event replaces the deltas before it, so that their offsets start again at 0. */
export function endsFlight(type: EventType): boolean {
  return LANDINGS.includes(type);
}
