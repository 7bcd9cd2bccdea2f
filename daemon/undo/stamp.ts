import type { Stats } from "node:fs";

/** Changes whenever the file does. No program can set `ctime`, so one that puts `mtime` back hides nothing. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : "absent";
}

/** File times move in ticks, whole seconds on some disks. A second write within the tick would leave the same stamp. */
export function isSettled(stats: Stats | undefined): boolean {
  return !stats || Date.now() - stats.ctimeMs > (stats.ctimeMs % 1000 === 0 ? 2000 : 20);
}
