import { EXIT } from "../../args/command.ts";
import { type LandingResult, PausedError, type TurnStatus } from "../../sdk/index.ts";
import { complain } from "../io/output.ts";

export const EXIT_OF_STATUS: Record<TurnStatus, number> = {
  completed: EXIT.done,
  failed: EXIT.failed,
  interrupted: EXIT.failed,
  stopped: EXIT.stopped,
  cancelled: EXIT.interrupted,
};

export function exitOfLanding({ status }: LandingResult): number {
  return status === "landed" ? EXIT.done : EXIT.failed;
}

/** A turn that needs the user has stopped early, as far as a script can tell. */
export function exitIfPaused(error: unknown): number {
  if (!(error instanceof PausedError)) throw error;
  complain(`The session is paused. ${error.message}`);
  return EXIT.stopped;
}

/** Aborted by the first Ctrl-C. A second one leaves at once. */
export function cancelOnInterrupt(): AbortSignal {
  const cancelling = new AbortController();
  process.on("SIGINT", () => (cancelling.signal.aborted ? process.exit(EXIT.interrupted) : cancelling.abort()));
  return cancelling.signal;
}
