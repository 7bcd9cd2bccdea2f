import type { Stats } from "node:fs";
import { forEachInStretches } from "../../../tools/pace.ts";
import { isSettled } from "../../../tools/stamp.ts";
import { hasStrayBytes } from "../../../tools/text/lossless-text.ts";
import { BLOCK_SIZE, NUMBERS_IN_STAMP, numbersOf, type Scan, scanBlock, takeBlocks } from "./blocks.ts";
import { askForHelp } from "./helpers.ts";

type Names = Pick<Scan, "names" | "starts">;

/** The stamps of a fixed list of paths, by their places in it. A path with no stamp always counts as changed. */
export class StampTable {
  private readonly stamps: Float64Array;

  private constructor(
    private readonly paths: readonly string[],
    private readonly names: Names,
  ) {
    this.stamps = new Float64Array(new SharedArrayBuffer(paths.length * NUMBERS_IN_STAMP * 8)).fill(Number.NaN);
  }

  static async of(paths: readonly string[], realOf: (path: string) => string): Promise<StampTable> {
    const blocks: Buffer[] = [];
    const starts = new Uint32Array(Math.ceil(paths.length / BLOCK_SIZE) + 1);
    let size = 0;
    await forEachInStretches(starts.subarray(1).keys(), (block) => {
      const some = paths.slice(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE);
      const bytes = Buffer.from(some.map(realOf).join("\0"));
      blocks.push(bytes);
      size += bytes.length;
      starts[block + 1] = size;
    });
    const names = new Uint8Array(new SharedArrayBuffer(size));
    for (const [block, bytes] of blocks.entries()) names.set(bytes, starts[block]);
    return new StampTable(paths, { names, starts });
  }

  copy(): StampTable {
    const copy = new StampTable(this.paths, this.names);
    copy.stamps.set(this.stamps);
    return copy;
  }

  /** Keeps the stamp only if any change after `at` is sure to show in it. */
  set(place: number, stats: Stats | undefined, at: number): void {
    // A scan cannot spell a name that is not UTF-8.
    if (!isSettled(stats, at) || hasStrayBytes(this.paths[place] as string)) this.forget(place);
    else this.stamps.set(numbersOf(stats), place * NUMBERS_IN_STAMP);
  }

  has(place: number): boolean {
    return !Number.isNaN(this.stamps[place * NUMBERS_IN_STAMP]);
  }

  forget(place: number): void {
    this.stamps[place * NUMBERS_IN_STAMP] = Number.NaN;
  }

  takeOver(place: number, other: StampTable, placeThere: number): void {
    const start = placeThere * NUMBERS_IN_STAMP;
    this.stamps.set(other.stamps.subarray(start, start + NUMBERS_IN_STAMP), place * NUMBERS_IN_STAMP);
  }

  /** Looks at every path, and returns the places of those that may have changed. */
  async changed(): Promise<number[]> {
    const scan: Scan = {
      ...this.names,
      stamps: this.stamps,
      next: new Int32Array(new SharedArrayBuffer(4)),
      done: new Uint8Array(new SharedArrayBuffer(this.names.starts.length - 1)),
      differs: new Uint8Array(new SharedArrayBuffer(this.paths.length)),
    };
    askForHelp(scan);
    await forEachInStretches(takeBlocks(scan), (block) => scanBlock(scan, block));
    // Doing a helper's last block again is quicker than waiting for it.
    for (const block of scan.done.keys()) if (Atomics.load(scan.done, block) === 0) scanBlock(scan, block);
    const places: number[] = [];
    for (let at = scan.differs.indexOf(1); at !== -1; at = scan.differs.indexOf(1, at + 1)) places.push(at);
    return places;
  }
}
