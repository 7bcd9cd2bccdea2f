import { kindOf, type LineKind } from "./line-kind.ts";

export const MOST_SHOWN = 10_000;
export const LINES_BEFORE = 4;
export const LINES_AFTER = 60;
/** The characters that are kept for each reason. Each has its own, so that early noise cannot crowd out a failure. */
const ALLOWANCES = {
  start: 3 * MOST_SHOWN,
  failure: 100_000,
  context: 200_000,
  clue: 50_000,
  summary: 20_000,
  marks: 20_000,
};

/** A line, or a run of equal lines. */
export interface Row {
  /** Of its first line, in the saved output. */
  number: number;
  times: number;
  text: string;
  kind: LineKind;
  /** Of a failed TAP assertion: the comment that names its test. */
  title?: Row;
}

/** A long line is shortened when it is shown, so it must not use up an allowance. */
function weightOf({ text }: Row): number {
  return Math.min(text.length + 1, 1000);
}

/** The lines of an output of any length that may be worth showing: its start, its end and its failures. */
export class Candidates {
  /** Characters of all rows, kept or not, by kind. */
  readonly sizes: Record<LineKind, number> = { failure: 0, summary: 0, marks: 0, clue: 0, pass: 0, frame: 0, plain: 0 };
  private readonly kept = new Set<Row>();
  private readonly left = { ...ALLOWANCES };
  private recent: Row[] = [];
  private recentSize = 0;
  private contextDue = 0;
  private title: Row | undefined;

  add(line: string, number: number): void {
    const last = this.recent.at(-1);
    if (line === last?.text) {
      last.times++;
      return;
    }
    const row: Row = { number, times: 1, text: line, kind: kindOf(line, last?.kind) };
    this.sizes[row.kind] += row.text.length + 1;
    this.keep(row, "start");
    if (row.kind === "failure") {
      this.keep(row, "failure");
      if (this.title && line.startsWith("not ok")) {
        row.title = this.title;
        this.keep(this.title, "failure");
      }
      for (const before of this.recent.slice(-LINES_BEFORE)) this.keep(before, "context");
      this.contextDue = LINES_AFTER;
    } else if (row.kind === "pass") this.contextDue = 0;
    else if (this.contextDue-- > 0) this.keep(row, "context");
    if (row.kind === "clue" || row.kind === "summary" || row.kind === "marks") this.keep(row, row.kind);
    if (line.startsWith("# ")) this.title = row.kind === "plain" ? row : undefined;
    this.remember(row);
  }

  /** In the order of the output. */
  rows(): Row[] {
    return [...new Set([...this.kept, ...this.recent])].sort((a, b) => a.number - b.number);
  }

  private keep(row: Row, reason: keyof typeof ALLOWANCES): void {
    if (this.left[reason] <= 0 || this.kept.has(row)) return;
    this.left[reason] -= weightOf(row);
    this.kept.add(row);
  }

  private remember(row: Row): void {
    this.recent.push(row);
    this.recentSize += weightOf(row);
    if (this.recentSize < 6 * MOST_SHOWN) return;
    const firstKept = this.recent.findIndex((old) => {
      this.recentSize -= weightOf(old);
      return this.recentSize < 3 * MOST_SHOWN;
    });
    this.recent = this.recent.slice(firstKept + 1);
  }
}
