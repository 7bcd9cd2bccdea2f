import type { ReviewHunk } from "../../../protocol/content/review.ts";
import { head, plural } from "../../../protocol/text.ts";
import type { Desk, Stop } from "../../core/review/desk.ts";
import { fileHeading, hunkHeading, hunkRows, noChangesLine } from "../../display/diff.ts";
import { shortId } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { tokenize } from "../text/highlight.ts";
import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";

const LONGEST_LINE = 5000;
const MARGIN = 2;

/** The part of a review that is on the screen. It starts at the cursor, so only the hunks in sight are ever laid out. */
export class Page {
  private laidOut = new WeakMap<ReviewHunk, string[]>();
  private width = 0;
  private scrolled = { at: "", rows: 0 };
  /** How many rows of the cursor's hunk lie below the screen. */
  private below = 0;

  constructor(private readonly desk: Desk) {}

  /** Scrolls within the cursor's hunk. From its edge, it goes to the next hunk. */
  scroll(rows: number): void {
    const step = rows > 0 ? Math.min(rows, this.below) : Math.max(rows, -this.top);
    this.below = step === 0 ? 0 : this.below - step;
    if (step === 0) this.desk.move(Math.sign(rows));
    else this.scrolled = { at: this.place, rows: this.top + step };
  }

  render(width: number, height: number): string[] {
    const { stops, stop, index, review } = this.desk;
    if (!stop) return [noChangesLine(review)];
    if (width !== this.width) this.laidOut = new WeakMap();
    this.width = width;
    const [heading, body] = [this.heading(stop), this.body(stop)];
    const room = Math.max(2, height - 1 - heading.length);
    const top = Math.min(this.top, Math.max(0, body.length - room));
    this.scrolled = { at: this.place, rows: top };
    this.below = Math.max(0, body.length - top - room);
    const shown = body.slice(top, top + room);
    if (this.below > 0) shown[room - 1] = style.yellow(`↓ ${plural(this.below + 1, "more row")}`);
    const lines = [fileHeading(stop.file, style), ...[...heading, ...shown].map((row) => `${style.cyan("▌")} ${row}`)];
    for (let at = index + 1; lines.length < height; at++) {
      const next = stops[at];
      if (!next) break;
      if (next.file !== stops[at - 1]?.file) lines.push("", fileHeading(next.file, style));
      lines.push(...[...this.heading(next), ...this.body(next).slice(0, height)].map((row) => `  ${row}`));
    }
    return lines;
  }

  private get place(): string {
    return this.desk.stop?.hunk?.hunkId ?? "";
  }

  private get top(): number {
    return this.scrolled.at === this.place ? this.scrolled.rows : 0;
  }

  private heading({ file, hunk }: Stop): string[] {
    const width = this.width - MARGIN;
    const note = file.note && hunk === file.hunks[0] ? wrap(printableLine(file.note), width).map(style.yellow) : [];
    if (!hunk) return note.length > 0 ? note : [style.dim("No lines have changed.")];
    const comment = this.desk.comments.get(hunk.hunkId);
    return [
      ...note,
      hunkHeading(shortId(hunk.hunkId), hunk.isKept, style),
      ...(comment ? wrap(printable(comment.text), width, "» ").slice(0, 3).map(style.yellow) : []),
    ];
  }

  private body({ file, hunk }: Stop): string[] {
    if (!hunk) return [];
    const rows =
      this.laidOut.get(hunk) ??
      hunkRows({ ...hunk, lines: hunk.lines.map(shortened) }, file.path, { style, tokenize }).flatMap(
        ({ gutter, code }) => wrap(code, this.width - MARGIN, gutter),
      );
    this.laidOut.set(hunk, rows);
    return rows;
  }
}

function shortened(line: string): string {
  const rest = line.length - LONGEST_LINE;
  return rest > 0 ? `${head(line, LONGEST_LINE)}… (${plural(rest, "more character")})` : line;
}
