import { join } from "node:path";
import { makeClock } from "./fake-clock.ts";
import { type Harness, ROOT } from "./harness.ts";
import { until } from "./processes.ts";

/** Starts the real daemon with a `Date.now` that the test can put forward. Call it before any client connects. */
export async function startDaemonWithClock(h: Harness, startAheadMs = 0) {
  const { preload, ...clock } = makeClock(h.scratch, startAheadMs);
  h.spawn(process.execPath, ["--require", preload, join(ROOT, "dist", "daemon.cjs")]);
  await until(() => h.daemonPid());
  return clock;
}
