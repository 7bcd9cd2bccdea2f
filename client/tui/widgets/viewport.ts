import { stripVTControlCharacters } from "node:util";
import type { Pages } from "../session/transcript.ts";
import { wrap } from "../text/lines.ts";

export interface Place {
  part: number;
  row: number;
}

/** A window on a text in parts. It draws only the parts that it shows or passes, so the text's length costs nothing. */
export class Viewport {
  top: Place;
  private readonly drawn = new Map<number, string[]>();
  private width = 80;
  private height = 1;
  /** It stays at the end through a resize. */
  private isAtEnd: boolean;

  constructor(
    private readonly pages: Pages,
    start: "start" | "end",
  ) {
    this.isAtEnd = start === "end";
    this.top = { part: 0, row: 0 };
  }

  /** Keeps the reader's place, as nearly as the new line breaks allow. */
  resize(width: number, height: number): void {
    this.height = height;
    if (width !== this.width) {
      const { part, row } = this.top;
      const share = row && row / this.rowsOf(part).length;
      this.drawn.clear();
      this.width = width;
      this.top = { part, row: share && Math.floor(share * this.rowsOf(part).length) };
    }
    if (this.isAtEnd) this.toEnd();
  }

  shown(): string[] {
    let rows = this.rowsOf(this.top.part).slice(this.top.row, this.top.row + this.height);
    for (let part = this.top.part + 1; rows.length < this.height && part < this.pages.count; part++)
      rows = rows.concat(this.rowsOf(part).slice(0, this.height - rows.length));
    return rows;
  }

  /** Such as `top`, `40%` or `end`. A part counts the same however long it is. */
  get position(): string {
    const { part, row } = this.top;
    const [here, above] = [this.moved(this.top, 0), this.moved(this.top, -1)];
    const isAtTop = above.part === here.part && above.row === here.row;
    const isAtEnd = !this.hasRow(this.bottom);
    if (isAtTop || isAtEnd) return isAtTop && isAtEnd ? "all" : isAtTop ? "top" : "end";
    return `${Math.floor((100 * (part + row / (this.rowsOf(part).length || 1))) / this.pages.count)}%`;
  }

  /** Just past the last row that is shown. */
  get bottom(): Place {
    return this.moved(this.top, this.height);
  }

  scroll(rows: number, from = this.top): void {
    this.top = this.moved(from, rows);
    this.isAtEnd = false;
    if (this.shown().length < this.height) this.toEnd();
  }

  toEnd(): void {
    const part = this.pages.count - 1;
    this.top = this.moved({ part, row: this.rowsOf(part).length }, -this.height);
    this.isAtEnd = true;
  }

  /** The nearest row before or after `from` in which `text` starts, in any case. It may run on into the next row. */
  find(text: string, from: Place, step: 1 | -1): Place | undefined {
    const wanted = text.toLowerCase();
    const [word = ""] = (wanted.match(/[\p{L}\p{N}]+/gu) ?? []).toSorted((a, b) => b.length - a.length);
    for (let { part } = from; part >= 0 && part < this.pages.count; part += step) {
      if (!this.drawn.has(part) && !this.pages.mayHold(part, word)) continue;
      const rows = this.rowsOf(part).map((row) => stripVTControlCharacters(row).toLowerCase());
      const isHit = (line: string, row: number): boolean => {
        const at = `${line} ${rows[row + 1]?.trimStart() ?? ""}`.indexOf(wanted);
        return at >= 0 && at < line.length && (part !== from.part || (row - from.row) * step > 0);
      };
      const row = step > 0 ? rows.findIndex(isHit) : rows.findLastIndex(isHit);
      if (row >= 0) return { part, row };
    }
    return undefined;
  }

  private hasRow({ part, row }: Place): boolean {
    return row < this.rowsOf(part).length;
  }

  /** Stops at the first row, or just past the last. */
  private moved(from: Place, rows: number): Place {
    let [part, row] = [from.part, from.row + rows];
    while (row < 0 && part > 0) row += this.rowsOf(--part).length;
    row = Math.max(0, row);
    while (row >= this.rowsOf(part).length && part < this.pages.count - 1) row -= this.rowsOf(part++).length;
    return { part, row: Math.min(row, this.rowsOf(part).length) };
  }

  private rowsOf(part: number): string[] {
    const rows = this.drawn.get(part) ?? this.pages.linesOf(part, this.width).flatMap((line) => wrap(line, this.width));
    this.drawn.set(part, rows);
    return rows;
  }
}
