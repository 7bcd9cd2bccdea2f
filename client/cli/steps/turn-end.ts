import { EXIT } from "../../args/command.ts";
import type { TurnStatus } from "../../sdk/index.ts";

export const EXIT_OF_STATUS: Record<TurnStatus, number> = {
  completed: EXIT.done,
  failed: EXIT.failed,
  interrupted: EXIT.failed,
  stopped: EXIT.stopped,
  cancelled: EXIT.interrupted,
};

/** Aborted by the first Ctrl-C. A second one leaves at once. */
export function cancelOnInterrupt(): AbortSignal {
  const cancelling = new AbortController();
  process.on("SIGINT", () => (cancelling.signal.aborted ? process.exit(EXIT.interrupted) : cancelling.abort()));
  return cancelling.signal;
}
