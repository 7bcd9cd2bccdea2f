import type { Place } from "../common/log-lines.ts";

export const KINDS = { other: 0, said: 1, reply: 2, result: 3 };

/** Ids are fingerprints. */
export interface TreeNode extends Place {
  kind: number;
  id: number;
  parent: number;
  /** The reply that this line is a part of, or 0. */
  reply: number;
}

/** Values of `parent` for a line that begins a conversation, and for one that just follows the line before it. */
export const [NO_PARENT, PREVIOUS] = [0, -1];

const COLUMNS = { line: 0, offset: 1, length: 2, kind: 3, id: 4, parent: 5, reply: 6 };
const WIDTH = 7;
const PAGE_ROWS = 4096;

/** The links between a log's lines, in 56 bytes a line, and the choice of the branch that counts. */
export class Tree {
  private readonly pages: Float64Array[] = [];
  private size = 0;
  private byId = new Uint32Array();
  private kept = new Uint8Array();

  add({ line, offset, length, kind, id, parent, reply }: TreeNode): void {
    if (this.size % PAGE_ROWS === 0) this.pages.push(new Float64Array(PAGE_ROWS * WIDTH));
    this.pages.at(-1)?.set([line, offset, length, kind, id, parent, reply], (this.size++ % PAGE_ROWS) * WIDTH);
  }

  /** Keeps the branch that was written last. Returns the lines whose parent had to be guessed. */
  chooseBranch(): number[] {
    this.byId = new Uint32Array(this.size).map((_, row) => row);
    this.byId.sort((a, b) => this.get(a, "id") - this.get(b, "id") || a - b);
    this.kept = new Uint8Array(this.size);
    let row = this.size - 1;
    while (row >= 0 && (this.get(row, "kind") === KINDS.other || this.isRepeat(row))) row--;
    this.keepTrailing(row);

    const isUnlinked = !this.hasLinks();
    const bridged: number[] = [];
    for (let earliest = row; row >= 0; ) {
      this.kept[row] = this.isRepeat(row) ? 0 : 1;
      earliest = Math.min(earliest, row);
      const parent = this.get(row, "parent");
      // No conversation begins with a reply or a result, and in a log without links only the order is left.
      const isStart = earliest === 0 || (!isUnlinked && this.get(row, "kind") < KINDS.reply);
      if (parent === NO_PARENT && isStart) break;
      const found = this.rowOf(parent);
      const isUsable = found !== undefined && !this.kept[found];
      if (!isUsable && parent !== PREVIOUS) bridged.push(this.get(row, "line"));
      row = isUsable ? found : earliest - 1;
    }
    this.keepParallelCalls();
    return bridged.reverse();
  }

  *nodes(): Generator<Place & { id: number; kind: number; isKept: boolean }> {
    for (let row = 0; row < this.size; row++) {
      const [line, offset, length] = [this.get(row, "line"), this.get(row, "offset"), this.get(row, "length")];
      yield {
        line,
        offset,
        length,
        id: this.get(row, "id"),
        kind: this.get(row, "kind"),
        isKept: this.kept[row] === 1,
      };
    }
  }

  /** The lines of the messages that `chooseBranch` left out, other than repeats. */
  abandoned(): number[] {
    const lines: number[] = [];
    for (let row = 0; row < this.size; row++) {
      if (!this.kept[row] && this.get(row, "kind") !== KINDS.other && !this.isRepeat(row))
        lines.push(this.get(row, "line"));
    }
    return lines;
  }

  private hasLinks(): boolean {
    for (let row = 0; row < this.size; row++) {
      if (![NO_PARENT, PREVIOUS].includes(this.get(row, "parent"))) return true;
    }
    return false;
  }

  private keepTrailing(leaf: number): void {
    for (let row = leaf + 1; row < this.size; row++) this.kept[row] = this.isRepeat(row) ? 0 : 1;
  }

  /** Each result hangs from the line of its own call, so a single path misses some results and even some calls. */
  private keepParallelCalls(): void {
    const replies = new Float64Array(this.size).map((_, row) => (this.kept[row] ? this.get(row, "reply") : 0)).sort();
    for (let row = 0; row < this.size; row++) {
      if (this.kept[row] || this.isRepeat(row)) continue;
      const reply = this.get(row, "reply");
      if (reply !== 0 && replies[firstAtLeast(reply, this.size, (at) => replies[at] ?? 0)] === reply)
        this.kept[row] = 1;
      if (this.get(row, "kind") !== KINDS.result) continue;
      this.kept[row] = this.kept[this.rowOf(this.get(row, "parent")) ?? row - 1] ?? 0;
    }
  }

  /** Some versions write earlier lines again when a session is resumed. */
  private isRepeat(row: number): boolean {
    return this.rowOf(this.get(row, "id")) !== row;
  }

  private rowOf(id: number): number | undefined {
    const row = this.byId[firstAtLeast(id, this.size, (at) => this.get(this.byId[at] ?? 0, "id"))];
    return row !== undefined && this.get(row, "id") === id ? row : undefined;
  }

  private get(row: number, column: keyof typeof COLUMNS): number {
    return this.pages[Math.floor(row / PAGE_ROWS)]?.[(row % PAGE_ROWS) * WIDTH + COLUMNS[column]] ?? 0;
  }
}

function firstAtLeast(wanted: number, size: number, valueAt: (index: number) => number): number {
  let [low, high] = [0, size];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (valueAt(middle) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
