import type { Usage } from "../../protocol/content/content.ts";
import type { Cost } from "../../protocol/content/cost.ts";
import type { Denial, StoppedBy, TurnStatus } from "../../protocol/content/event-parts.ts";
import type { Receipt } from "../../protocol/content/goal.ts";
import type { EventOf } from "../../protocol/events/events.ts";
import type { SessionView } from "./view/view.ts";

export interface TurnResult {
  turnId: string;
  status: TurnStatus;
  /** Why, unless it completed. */
  reason?: string;
  /** The limit that stopped it, if one did. */
  stoppedBy?: StoppedBy;
  /** Set if the turn had a goal. */
  receipt?: Receipt;
  /** What was denied because nobody could be asked. A turn can complete all the same. */
  denials?: Denial[];
  /** The model's last reply. */
  text: string;
  /** What the model gave `set_output`. A completed turn with an `outputSchema` has one that fits it. */
  output?: unknown;
  /** Of every request in the turn, summaries, refused replies and sub-agents too. */
  usage: Usage;
  cost: Cost;
}

/** The view holds the events of one prompt's turn, and no others. */
export function turnResult(
  { lastReply, result, usage, cost }: SessionView,
  { turnId, status, reason, stoppedBy, receipt, denials }: EventOf<"turn.ended">,
): TurnResult {
  return {
    turnId,
    status,
    reason,
    ...(stoppedBy && { stoppedBy }),
    ...(receipt && { receipt }),
    ...(denials && { denials }),
    text: lastReply,
    ...result,
    usage,
    cost,
  };
}
