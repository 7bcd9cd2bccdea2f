import { lstatSync, type Stats } from "node:fs";

export const BLOCK_SIZE = 128;
export const NUMBERS_IN_STAMP = 4;

/** A comparison of many paths with their stamps. It lies in shared memory, and any thread may do any block of it. */
export interface Scan {
  /** The paths of each block, joined by NUL characters. */
  names: Uint8Array;
  /** Where each block starts in `names`, and where the last ends. */
  starts: Uint32Array;
  stamps: Float64Array;
  /** Holds the first block that no thread has taken. */
  next: Int32Array;
  /** By block. */
  done: Uint8Array;
  /** By path. */
  differs: Uint8Array;
}

/** The numbers of `stampOf`, which are compared much sooner than its text. */
export function numbersOf(stats: Stats | undefined): number[] {
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs] : [-1, -1, -1, -1];
}

export function* takeBlocks({ next, done }: Scan): Generator<number> {
  for (let block = Atomics.add(next, 0, 1); block < done.length; block = Atomics.add(next, 0, 1)) yield block;
}

export function scanBlock({ names, starts, stamps, done, differs }: Scan, block: number): void {
  const paths = Buffer.from(names.buffer).toString("utf8", starts[block], starts[block + 1]);
  let place = block * BLOCK_SIZE;
  for (const path of paths.split("\0")) {
    if (!hasStamp(path, stamps, place * NUMBERS_IN_STAMP)) differs[place] = 1;
    place++;
  }
  Atomics.store(done, block, 1);
}

function hasStamp(path: string, stamps: Float64Array, at: number): boolean {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return stamps[at] === -1;
    const { ino, size, mtimeMs, ctimeMs } = stats;
    return ino === stamps[at] && size === stamps[at + 1] && mtimeMs === stamps[at + 2] && ctimeMs === stamps[at + 3];
  } catch {
    return false;
  }
}
