import type { StoppedBy, TurnStatus } from "../../protocol/content/event-parts.ts";

/** How a turn ends, as `turn.ended` records it. */
export interface Ending {
  status: TurnStatus;
  reason?: string;
  stoppedBy?: StoppedBy;
}

/** `go on` asks the model again, an ending stops the turn, and nothing leaves the choice to the next check. */
export type Verdict = "go on" | Ending | undefined;

/** Ends a turn early with the status `stopped`. The message says why, and how to go on. */
export class TurnStopped extends Error {
  constructor(
    message: string,
    readonly stoppedBy?: StoppedBy,
  ) {
    super(message);
  }
}

/** Puts a lasting turn away until a client lends it an environment. The message says what it lacks. */
export class TurnPaused extends Error {}

export function stopped(reason: string, stoppedBy?: StoppedBy): Ending {
  return { status: "stopped", reason, stoppedBy };
}

export function endingOf(error: unknown, reason: string): Ending {
  return error instanceof TurnStopped ? stopped(reason, error.stoppedBy) : { status: "failed", reason };
}
