import type { ToolResult } from "../../protocol/content/content.ts";
import type { EventOf, SessionEvent } from "../../protocol/events/events.ts";

/**
 * How far an open call has come. A call moves from open to begun (`tool.started`) to finished (`tool.finished`). Within
 * a batch each step makes the same moves, by a further `tool.started` and by `tool.progressed`. Each move is committed
 * before the next act, so whatever is not begun has had no effect.
 */
export interface CallState {
  /** Set once the call has begun. */
  begun?: EventOf<"tool.started">;
  /** The results of a batch's finished steps. */
  done: ToolResult[];
  /** Set while the step after those has begun. */
  step?: EventOf<"tool.started">;
}

/** For a call of the last reply. */
export function stateOfCall(events: readonly SessionEvent[], callId: string): CallState {
  const state: CallState = { done: [] };
  for (const event of events.slice(events.findLastIndex(({ type }) => type === "assistant.message") + 1)) {
    if (event.type === "tool.started" && event.callId === callId) {
      state[state.begun ? "step" : "begun"] = event;
    } else if (event.type === "tool.progressed" && event.callId === callId) {
      state.done.push(...event.results);
      state.step = undefined;
    }
  }
  return state;
}
