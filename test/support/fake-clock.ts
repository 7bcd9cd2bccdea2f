import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A Node that is started with `--require preload` has a `Date.now` that `advance` puts forward. */
export function makeClock(folder: string, startAheadMs = 0) {
  const file = join(folder, "clock");
  const preload = join(folder, "clock.cjs");
  let aheadMs = 0;
  const advance = (ms: number) => {
    aheadMs += ms;
    writeFileSync(`${file}.new`, String(aheadMs));
    renameSync(`${file}.new`, file);
  };
  advance(startAheadMs);
  const ahead = `Number(require("node:fs").readFileSync(${JSON.stringify(file)}, "utf8"))`;
  writeFileSync(preload, `const real = Date.now; Date.now = () => real() + ${ahead};`);
  return { preload, advance, now: () => Date.now() + aheadMs };
}
