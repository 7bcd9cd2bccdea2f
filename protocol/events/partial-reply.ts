import type { EventType } from "./events.ts";

// Not `turn.ended`, which a prompt that is cancelled in the queue gets while another turn streams.
const ENDINGS: readonly EventType[] = [
  "assistant.message",
  "assistant.withdrawn",
  "tool.finished",
  "turn.started",
  "turn.sleeping",
  "turn.paused",
  "turn.resumed",
  "landing.progressed",
  "landing.ended",
];

/** Whether an event replaces the deltas before it, so that their offsets start again at 0. */
export function endsPartialReply(type: EventType): boolean {
  return ENDINGS.includes(type);
}
