import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { Store } from "../../store/store.ts";
import type { TurnServices } from "../../turn/services.ts";

export type AlertEvent = EventOf<
  "turn.ended" | "approval.requested" | "turn.paused" | "watch.ended" | "notice" | "landing.ended"
>;

/** Whether an event is news for somebody who is away. */
export function isAlerting(
  { store, subscriptions }: Pick<TurnServices, "store" | "subscriptions">,
  event: SessionEvent,
): event is AlertEvent {
  switch (event.type) {
    case "turn.ended":
      return event.status !== "cancelled" && isUnattended(store, event) && !isFix(store, event);
    case "landing.ended":
      return event.status !== "cancelled" && subscriptions.subscribers(event.sessionId).length === 0;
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

/** A turn that fixes a landing is told of by that landing's end. */
function isFix({ prompts }: Store, { sessionId, turnId }: EventOf<"turn.ended">): boolean {
  return prompts.get(sessionId, turnId).origin === "goal";
}

/** A sub-agent's turn never is. Its questions count through their copies in the lead's log. */
function isUnattended({ prompts }: Store, { sessionId, turnId }: { sessionId: string; turnId: string }): boolean {
  const { until, detached, origin } = prompts.get(sessionId, turnId);
  return until !== undefined || detached === true || origin === "watch";
}
