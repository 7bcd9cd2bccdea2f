import type { Change, SessionView } from "../../core/view/view.ts";

/** After a restart a turn may pause just before this terminal is back to lend it a key. */
const PAUSE_GRACE_MS = 2000;

/** Rings when lasting work is done, has given up, or cannot go on without a client. A question rings as it is asked. */
export function ringFor(change: Change, view: SessionView, ring: () => void): void {
  if (change.type === "turn.paused" && change.needsClient)
    setTimeout(() => view.turn?.rest?.seq === change.seq && ring(), PAUSE_GRACE_MS);
  if (change.type !== "turn.ended" || !change.wasRunning || change.status === "cancelled") return;
  if (change.receipt || view.history?.turns.at(-1)?.prompt?.origin === "watch") ring();
}
