import type { Usage } from "../../protocol/content/content.ts";
import type { Cost } from "../../protocol/content/cost.ts";
import type { Denial, TurnStatus } from "../../protocol/content/event-parts.ts";
import { addCosts, FREE } from "../../protocol/content/money.ts";
import type { EventOf, SessionEvent } from "../../protocol/events/events.ts";

export interface TurnResult {
  turnId: string;
  status: TurnStatus;
  /** Why, unless it completed. */
  reason?: string;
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

export function textOf({ blocks }: EventOf<"assistant.message">): string {
  return blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** Adds up one turn's events. */
export class TurnTally {
  private text = "";
  private set: { output?: unknown } = {};
  private cost = FREE;
  private readonly usage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

  take(event: SessionEvent): void {
    if (event.type === "history.compacted" && event.cause === "requested") this.text = event.summary;
    if (event.type === "assistant.message") this.text = textOf(event);
    if (event.type === "output.set") this.set = { output: event.output };
    if (event.type !== "request.served" && event.type !== "agent.finished") return;
    this.cost = addCosts(this.cost, event.cost);
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) this.usage[kind] += event.usage[kind];
  }

  result({ turnId, status, reason, denials }: EventOf<"turn.ended">): TurnResult {
    return {
      turnId,
      status,
      reason,
      ...(denials && { denials }),
      text: this.text,
      ...this.set,
      usage: this.usage,
      cost: this.cost,
    };
  }
}
