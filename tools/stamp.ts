import { type Stats, statSync } from "node:fs";

/** The coarsest clock among common file systems, FAT's, ticks every two seconds. */
const COARSEST_TICK_MS = 2000;
const FINE_TICK_MS = 20;

/**
 * A value that changes whenever a file does. Stamps are stored, so their form is fixed.
 * No program can set `ctime`, so putting `mtime` back hides nothing.
 */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "absent";
}

/** File times move in ticks, whole seconds on some disks. A second write within the tick would leave the same stamp. */
export function isSettled(stats: Stats | undefined, at = Date.now()): boolean {
  return !stats || at - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? COARSEST_TICK_MS : FINE_TICK_MS);
}

/** For caches, which take the stamp before they read the file. A file changed within the coarsest tick has no stamp. */
export function settledStampOf(real: string): string | undefined {
  const now = Date.now();
  const stats = statSync(real, { throwIfNoEntry: false });
  return stats && Math.max(stats.mtimeMs, stats.ctimeMs) > now - COARSEST_TICK_MS ? undefined : stampOf(stats);
}
