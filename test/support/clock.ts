import { rmSync } from "node:fs";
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

/**
 * Starts the real daemon with its timers of exactly `ms` held back until the file `gate` exists, so that a time limit
 * cannot pass before what it is meant to cut short has begun. Call it before any client connects.
 */
export async function startDaemonWithHeldTimer(h: Harness, ms: number, gate = "../ring") {
  const preload = join(import.meta.dirname, "held-timers.cjs");
  const env = { HELD_TIMER_MS: String(ms), HELD_TIMER_GATE: h.path(gate) };
  h.spawn(process.execPath, ["--require", preload, join(ROOT, "dist", "daemon.cjs")], { env });
  await until(() => h.daemonPid());
  return { release: () => h.write({ [gate]: "" }), hold: () => rmSync(h.path(gate)) };
}
