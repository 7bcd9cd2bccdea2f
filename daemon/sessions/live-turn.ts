import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { HookHolder } from "../extensions/hooks.ts";
import type { Ending } from "../log/ending.ts";
import { endingOf, TurnStopped } from "../log/ending.ts";
import { type FailureKind, ModelError } from "../providers/common/provider.ts";
import { runTurn } from "../turn/run-turn.ts";
import type { ScheduledTurn, TurnServices } from "../turn/services.ts";
import { closingEvents } from "./end-turn.ts";
import { endProcessesOf } from "./recovery.ts";

export interface TurnEnd {
  ending: Ending;
  by: string;
}

/** Why a turn is being stopped. `park` leaves it as it is in the log, to be taken up again by its answer. */
export type Stop = TurnEnd | "park";

interface Owner {
  /** Ends the turns of the sub-agents that this turn waits for. */
  endChildren(end: TurnEnd): Promise<void>;
  /**
   * Called in the same tick as the turn's last event, so that no prompt can steer a turn that is over. `unsaved` is an
   * end that could not be written.
   */
  onOver(unsaved?: TurnEnd): void;
}

const WAY_OUT: Partial<Record<FailureKind, string>> = {
  auth: "Check the key, or run `hearth login`.",
  quota: "Check the account's plan and limits, or choose another model.",
  transient: "Nothing is lost; prompt again to go on.",
  absent: "Start that server, or check the base URL and any HTTPS_PROXY.",
  policy: "That is the provider's rule, so asking again will not help. Reword the task, or choose another model.",
  malformed: "Nothing was run; prompt again to go on.",
  fatal: "Check the model's name and the base URL with `hearth config`; `hearth models` lists the models.",
};

/** A turn that a loop in this process is running. It records its own end, and `done` never rejects. */
export class LiveTurn {
  readonly done: Promise<void>;
  readonly family: HookHolder;
  private readonly controller = new AbortController();
  private stopping: Stop | undefined;

  constructor(
    private readonly services: TurnServices,
    turn: Omit<ScheduledTurn, "signal">,
    private readonly owner: Owner,
  ) {
    this.family = turn.family;
    this.done = this.run({ ...turn, signal: this.controller.signal });
  }

  stop(stop: Stop): Promise<void> {
    this.stopping ??= stop;
    this.controller.abort();
    return this.done;
  }

  private async run(turn: ScheduledTurn): Promise<void> {
    const { store, subscriptions, logger } = this.services;
    const { sessionId, turnId, transcript } = turn;
    let stop: Stop;
    try {
      stop = { ending: await runTurn(this.services, turn), by: turn.prompt.by };
    } catch (error) {
      stop = this.stopping ?? { ending: endingOf(error, this.explain(error)), by: turn.prompt.by };
    }
    try {
      if (stop !== "park") {
        if (stop.ending.status !== "completed") await this.owner.endChildren(stop);
        if (this.stopping) await endProcessesOf(store, { sessionId, turnId });
        await store.whenWritable();
        transcript.appendAs(stop.by, ...closingEvents(store, transcript, turn, stop.ending));
        if (store.sessions.get(sessionId).parent) void this.services.shells.end(sessionId);
        logger.info({ sessionId, turnId, status: stop.ending.status }, "turn ended");
      }
      this.owner.onOver();
    } catch (error) {
      subscriptions.stream(sessionId, "fault", this.explain(error));
      this.owner.onOver(stop === "park" ? undefined : stop);
    }
  }

  private explain(error: unknown): string {
    if (error instanceof ModelError)
      return [error.message, error.wayOut ?? WAY_OUT[error.kind]].filter(Boolean).join("\n");
    if (error instanceof HearthError || error instanceof TurnStopped) return error.message;
    this.services.logger.error({ err: error }, "turn failed");
    return `Hearth failed: ${messageOf(error)}. \`hearth daemon logs\` has the details.`;
  }
}
