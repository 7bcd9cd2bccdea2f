import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Project } from "../../tools/project.ts";
import type { Ending } from "../agent/loop.ts";
import { TurnStopped } from "../log/ending.ts";
import { type FailureKind, ModelError } from "../providers/common/provider.ts";
import { runTurn } from "../turn/run-turn.ts";
import type { Turn } from "../log/turn.ts";
import { closingEvents } from "./end-turn.ts";
import { endProcessesOf } from "./recovery.ts";
import type { Services } from "./services.ts";

export interface TurnEnd {
  ending: Ending;
  by: string;
}

/** Why a turn is being stopped. `park` leaves it as it is in the log, to be taken up again by its answer. */
export type Stop = TurnEnd | "park";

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
  readonly turnId: string;
  readonly done: Promise<void>;
  /** As they were when it started, for its sub-agents. */
  hooks: Pick<Project, "hooks" | "root"> | undefined;
  private readonly controller = new AbortController();
  private stopping: Stop | undefined;

  constructor(
    private readonly services: Services,
    turn: Omit<Turn, "signal">,
    /** Called in the same tick as the turn's last event, so no prompt can steer a turn that is over. It is given the end if that could not be written. */
    private readonly onOver: (unsaved?: TurnEnd) => void,
  ) {
    this.turnId = turn.turnId;
    this.done = this.run({ ...turn, signal: this.controller.signal });
  }

  stop(stop: Stop): Promise<void> {
    this.stopping ??= stop;
    this.controller.abort();
    return this.done;
  }

  private async run(turn: Turn): Promise<void> {
    const { store, subscriptions, logger } = this.services;
    const { sessionId, turnId, transcript } = turn;
    let stop: Stop;
    try {
      stop = { ending: await runTurn(this.services, turn), by: turn.prompt.by };
    } catch (error) {
      const status = error instanceof TurnStopped ? "stopped" : "failed";
      stop = this.stopping ?? { ending: { status, reason: this.explain(error) }, by: turn.prompt.by };
    }
    try {
      if (stop !== "park") {
        if (stop.ending.status !== "completed") await turn.turns.endChildren(sessionId, stop.ending, stop.by);
        if (this.stopping) await endProcessesOf(store, { sessionId, turnId });
        await store.whenWritable();
        transcript.appendAs(stop.by, ...closingEvents(store, transcript, turn, stop.ending));
        if (store.sessions.get(sessionId).parent) void this.services.shells.end(sessionId);
        logger.info({ sessionId, turnId, status: stop.ending.status }, "turn ended");
      }
      this.onOver();
    } catch (error) {
      subscriptions.stream(sessionId, "fault", this.explain(error));
      this.onOver(stop === "park" ? undefined : stop);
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
