import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { Store } from "../../store/store.ts";

export type AlertEvent = EventOf<"turn.ended" | "approval.requested" | "turn.paused" | "watch.ended" | "notice">;

/** Whether an event is news for somebody who is away. */
export function isAlerting(store: Store, event: SessionEvent): event is AlertEvent {
  switch (event.type) {
    case "turn.ended":
      return event.status !== "cancelled" && isUnattended(store, event);
    case "approval.requested":
      return isUnattended(store, event);
    case "turn.paused":
      return event.needsClient;
    case "watch.ended":
      return event.cause === "failure" || event.cause === "budget";
    case "notice":
      return event.watchId !== undefined;
    default:
      return false;
  }
}

/** A sub-agent's turn never is. Its questions count through their copies in the lead's log. */
function isUnattended({ prompts }: Store, { sessionId, turnId }: { sessionId: string; turnId: string }): boolean {
  const { until, detached, origin } = prompts.get(sessionId, turnId);
  return until !== undefined || detached === true || origin === "watch";
}
