import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import type { HookHolder } from "../extensions/hooks/hooks.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import { sleepUntil } from "../log/clock.ts";
import type { Ending } from "../log/ending.ts";
import { endingOf, stopped, TurnPaused, TurnStopped } from "../log/ending.ts";
import type { TurnRef } from "../log/family.ts";
import { type FailureKind, ModelError } from "../providers/common/provider.ts";
import { runTurn } from "../turn/run-turn.ts";
import type { ScheduledTurn, TurnServices } from "../turn/services.ts";
import { closingEvents } from "./end-turn.ts";
import { endProcessesOf, INTERRUPTED, isInLastingTurn } from "./recovery.ts";
import type { Rests } from "./rests.ts";
import { requireSameReach, takeUpLasting } from "./take-up.ts";

export interface TurnEnd {
  ending: Ending;
  by: string;
}

export const INTERRUPTION: TurnEnd = { ending: INTERRUPTED, by: DAEMON_NAME };

/** Why a turn is being stopped. `park` leaves it as it is in the log, to be taken up again. */
export type Stop = TurnEnd | "park";

interface Owner {
  rests: Rests;
  /** Otherwise the turn had begun before, and is taken up. */
  isNew: boolean;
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
    turn: Omit<ScheduledTurn, "signal" | "rest">,
    private readonly owner: Owner,
  ) {
    this.family = turn.family;
    const running = { ...turn, signal: this.controller.signal };
    this.done = this.run({ ...running, rest: owner.rests.of(running) });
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
    let lack: string | undefined;
    try {
      stop = { ending: await this.work(turn), by: turn.prompt.by };
    } catch (error) {
      lack = this.stopping ? undefined : lackOf(error, turn, isInLastingTurn(store, sessionId));
      stop = this.stopping ?? (lack ? "park" : { ending: endingOf(error, this.explain(error)), by: turn.prompt.by });
    }
    try {
      if (lack) transcript.appendAs(DAEMON_NAME, pausedEvent(turn, lack));
      if (stop !== "park") {
        if (stop.ending.status !== "completed") await this.owner.endChildren(stop);
        if (this.stopping) await endProcessesOf(store, { sessionId, turnId });
        await store.whenWritable();
        transcript.appendAs(stop.by, ...this.closing(turn, stop.ending));
        if (store.sessions.get(sessionId).parent) void this.services.shells.end(sessionId);
        logger.info({ sessionId, turnId, status: stop.ending.status }, "turn ended");
      }
      this.owner.onOver();
    } catch (error) {
      subscriptions.stream(sessionId, "fault", this.explain(error));
      this.owner.onOver(stop === "park" ? INTERRUPTION : stop);
    }
  }

  /** A new turn that could not read its log has begun nothing, so it can end without the log. */
  private closing(turn: ScheduledTurn, ending: Ending): EventBody[] {
    if (this.owner.isNew && !turn.transcript.isLoaded) return [{ type: "turn.ended", turnId: turn.turnId, ...ending }];
    return closingEvents(this.services.store, turn.transcript, turn, ending);
  }

  private async work(turn: ScheduledTurn): Promise<Ending> {
    const { store } = this.services;
    // After this wait the owner holds the turn, as it must before the turn can rest or be stopped.
    await turn.transcript.load();
    if (!store.lasting.get(turn.sessionId, turn.turnId)) return runTurn(this.services, turn);
    const over = new AbortController();
    this.stopOnTimeout(turn, over.signal).catch(() => {});
    try {
      turn.signal.throwIfAborted();
      await requireSameReach(this.services, turn);
      if (!this.owner.isNew) await takeUpLasting(store, turn);
      return await runTurn(this.services, turn);
    } finally {
      over.abort();
    }
  }

  private async stopOnTimeout({ prompt, transcript }: ScheduledTurn, signal: AbortSignal): Promise<void> {
    const seconds = prompt.until?.timeoutSeconds;
    const start = transcript.last("turn.started");
    if (!seconds || !start) return;
    await sleepUntil(start.at + seconds * 1000, signal);
    void this.stop({ ending: stopped(`Gave up: its timeout of ${seconds} s is over.`, "timeout"), by: DAEMON_NAME });
  }

  private explain(error: unknown): string {
    if (error instanceof ModelError)
      return [error.message, error.wayOut ?? WAY_OUT[error.kind]].filter(Boolean).join("\n");
    if (error instanceof HearthError || error instanceof TurnStopped) return error.message;
    this.services.logger.error({ err: error }, "turn failed");
    return `Hearth failed: ${messageOf(error)}. \`hearth daemon logs\` has the details.`;
  }
}

export function pausedEvent({ sessionId, turnId }: TurnRef, lack: string): EventBody {
  const reason = `${lack} To go on, run \`hearth unpause ${sessionId.slice(0, 8)}\` in a terminal like the one that began it.`;
  return { type: "turn.paused", turnId, reason, needsClient: true };
}

/** What a lasting turn lacks, if that is why it failed. The saved key may not be the one that the turn began with. */
function lackOf(error: unknown, { caller }: ScheduledTurn, isLasting: boolean): string | undefined {
  if (error instanceof TurnPaused) return error.message;
  const isRefused = isLasting && caller.leftOut && error instanceof ModelError && error.kind === "auth";
  return isRefused ? `The saved key was refused (${error.message}).` : undefined;
}
