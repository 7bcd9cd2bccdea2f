import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Harness, ROOT } from "./harness.ts";
import { until } from "./processes.ts";

/** Starts the real daemon with a `Date.now` that the test can put forward. Call it before any client connects. */
export async function startDaemonWithClock(h: Harness, startAheadMs = 0) {
  const file = join(h.scratch, "clock");
  const preload = join(h.scratch, "clock.cjs");
  let aheadMs = 0;
  const advance = (ms: number) => {
    aheadMs += ms;
    writeFileSync(`${file}.new`, String(aheadMs));
    renameSync(`${file}.new`, file);
  };
  advance(startAheadMs);
  const ahead = `Number(require("node:fs").readFileSync(${JSON.stringify(file)}, "utf8"))`;
  writeFileSync(preload, `const real = Date.now; Date.now = () => real() + ${ahead};`);
  h.spawn(process.execPath, ["--require", preload, join(ROOT, "dist", "daemon.cjs")]);
  await until(() => h.daemonPid());
  return { advance, now: () => Date.now() + aheadMs };
}
