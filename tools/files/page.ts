import { head, plural } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";
import { ToolError, type ToolOutput } from "../tool.ts";

export const LONGEST_LINE = 2000;
const SHORTEST_CUT = 80;

/** Picks numbered lines out of text that arrives in pieces, holding no more of it than it will show. */
export class Page {
  private readonly rows: string[] = [];
  private readonly longestLine: number;
  private room: number;
  private hasCutLine = false;
  /** The line being read: its number, its start, and its length so far. */
  private line = { number: 1, kept: "", length: 0 };
  /** Whether the text goes on past the page, so that no more of it is needed. */
  hasMore = false;

  constructor(
    private readonly first: number,
    private readonly limit: number,
    budget: number,
  ) {
    this.room = budget - NOTE_ROOM;
    this.longestLine = Math.max(SHORTEST_CUT, limit === 1 ? this.room : Math.min(LONGEST_LINE, this.room));
  }

  add(text: string): void {
    for (let at = 0; at < text.length && !this.hasMore; ) {
      const newline = text.indexOf("\n", at);
      const end = newline === -1 ? text.length : newline;
      if (this.line.number >= this.first && this.line.length <= this.longestLine) this.line.kept += text.slice(at, end);
      this.line.length += end - at;
      if (this.rows.length === this.limit) this.hasMore = true;
      else if (newline !== -1) this.endLine();
      at = end + 1;
    }
  }

  /** `total` is the number of lines in the whole text, where that is known. */
  finish(total?: number): ToolOutput {
    if (!this.hasMore && this.line.length > 0) this.endLine();
    if (this.rows.length === 0) {
      const lines = this.line.number - 1;
      if (lines === 0) return { text: "[The file is empty.]", outcome: "empty", details: { counts: { lines: 0 } } };
      throw new ToolError(`Offset ${this.first} is past the end: the file has ${plural(lines, "line")}.`);
    }
    const last = this.first + this.rows.length - 1;
    const range = `Lines ${this.first}-${last}${total === undefined ? "" : ` of ${total}`}`;
    const rest = this.limit === 1 ? "Use a command for the rest." : "Read one with limit=1 for more of it.";
    const notes = [
      ...(this.hasCutLine ? [`[Long lines are cut. ${rest}]`] : []),
      ...(this.hasMore ? [`[${range}. More remains: continue with offset=${last + 1}.]`] : []),
    ];
    return {
      text: [...this.rows, ...notes].join("\n"),
      outcome: plural(this.rows.length, "line"),
      details: { counts: { lines: this.rows.length }, hasMore: this.hasMore },
    };
  }

  private endLine(): void {
    const { number, kept, length } = this.line;
    this.line = { number: number + 1, kept: "", length: 0 };
    if (number < this.first) return;

    const whole = kept.replace(/\r$/, "");
    const shown = head(whole, this.longestLine);
    const isCut = shown !== whole || kept.length < length;
    const row = `${number}\t${shown}${isCut ? `… [${length - shown.length} more characters]` : ""}`;
    this.room -= row.length + 1;
    this.hasMore = this.room < 0 && this.rows.length > 0;
    if (this.hasMore) return;
    this.rows.push(row);
    this.hasCutLine ||= isCut;
  }
}
