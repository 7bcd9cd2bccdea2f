import { middleCut } from "../../../protocol/text.ts";
import type { Candidates, Row } from "./candidates.ts";
import { distinctFailures, type Failure, follows } from "./failures.ts";

/** Passing tests that take more characters than this are left out, even where they would fit. */
const FEW_PASSES = 1500;
/** What a test run gets for lines that tell of no failure. */
const ROOM_WHEN_PASSING = 2000;
const WIDEST_LINE = 400;

export interface Excerpt {
  text: string;
  /** Only repeats are missing. */
  isWhole: boolean;
}

/** All of an output if that is worth `room` characters. Otherwise its end, its start, and its failures in context. */
export function excerptOf(candidates: Candidates, room: number): Excerpt {
  const { sizes } = candidates;
  const rows = candidates.rows();
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  const isTestRun = sizes.pass > FEW_PASSES;
  if (total <= room && !isTestRun) {
    const text = rows.map((row) => show(row, room)).join("\n");
    if (text.length <= room) return { text, isWhole: true };
  }

  const failures = distinctFailures(rows);
  const choice = new Choice(rows, room, failures);
  const telling = rows.flatMap(({ kind }, at) => (kind === "pass" || kind === "frame" ? [] : [at]));
  const ofKind = (kind: Row["kind"]) => telling.filter((at) => rows[at]?.kind === kind);
  const summaries = ofKind("summary");
  const contexts = failures.map(({ context }) => context);
  // Many runners name a failure in their list of tests, and explain it only later.
  const explained = failures.filter(({ context, reasons }) => context.length > 3 && reasons.length > 0);

  choice.take([rows.length - 1, 0], room);
  choice.take(summaries.toReversed(), room / 10);
  choice.take(ofKind("marks"), room / 5);
  const headings = (some: Failure[]) => some.flatMap(({ heading }) => heading);
  choice.take([...headings(explained), ...headings(failures)], room / 2);
  choice.take(
    explained.flatMap(({ reasons }) => reasons),
    room / 2,
  );
  const end = telling.filter((at) => at >= rows.length - 12).reverse();
  choice.take(end, summaries.length > 0 ? room / 32 : Math.max(room / 8, 500));
  choice.take(
    telling.filter((at) => at < 5),
    room / 16,
  );
  const inContext = new Set(contexts.flat());
  const clues = distinct(rows, ofKind("clue"));
  choice.take(
    clues.filter((at) => inContext.has(at)),
    room / 5,
  );
  for (const { context } of explained) choice.take(context, room / 4);
  for (const context of contexts.filter(({ length }) => length > 3)) choice.take(context, room / 5);
  choice.take(clues, room / 8);
  if (failures.length <= 2) choice.take(contexts.flat(), room);

  // Once a run has summed itself up, its other lines are mostly the names of suites that passed.
  if (summaries.length > 0 && isTestRun) return { text: choice.text(), isWhole: false };
  const spare = isTestRun || failures.length > 0 ? Math.min(ROOM_WHEN_PASSING - choice.used, room) : room - choice.used;
  choice.take(telling, spare / 3);
  choice.take(telling.toReversed(), (2 * spare) / 3);
  return { text: choice.text(), isWhole: false };
}

function gapNote(first: number, last: number): string {
  return `[${last > first ? `lines ${first}-` : "line "}${last} left out]`;
}

function distinct(rows: Row[], places: number[]): number[] {
  const seen = new Set<string | undefined>();
  return places.filter((at) => !seen.has(rows[at]?.text) && seen.add(rows[at]?.text));
}

function show({ text, times }: Row, width: number): string {
  const line = middleCut(text, width);
  const folded = `${line}\n[the line above, ${times} times in all]`;
  return times > 2 && (line.length + 1) * times > 2 * folded.length ? folded : Array(times).fill(line).join("\n");
}

/** The rows that are chosen so far. With the notes of the gaps between them, they stay within the room. */
class Choice {
  used = 0;
  private readonly chosen = new Map<number, string>();
  private readonly width: number;
  private readonly gapRoom: number;
  private readonly alike: Map<number, number>;

  constructor(
    private readonly rows: Row[],
    private readonly room: number,
    failures: Failure[],
  ) {
    const last = rows.at(-1)?.number ?? 1;
    this.gapRoom = gapNote(last, last + 1).length + 1;
    this.alike = new Map(failures.map(({ at, more }) => [at, more]));
    this.width = Math.floor(Math.max(Math.min(WIDEST_LINE, room / 4), room / (2 * rows.length), 2));
  }

  /** Takes rows in the order given, until they have used `share` characters or the room is full. */
  take(places: number[], share: number): void {
    const limit = this.used + share;
    for (const at of places) {
      const row = this.rows[at];
      if (!row || this.chosen.has(at)) continue;
      const more = this.alike.get(at);
      const text = show(row, this.width) + (more ? ` [and ${more} more like it]` : "");
      const joinsBefore = this.chosen.has(at - 1) && follows(this.rows, at);
      const joinsAfter = this.chosen.has(at + 1) && follows(this.rows, at + 1);
      const cost = text.length + 1 + this.gapRoom * (1 - Number(joinsBefore) - Number(joinsAfter));
      if (this.used >= limit || this.used + cost > this.room) return;
      this.used += cost;
      this.chosen.set(at, text);
    }
  }

  text(): string {
    const lines: string[] = [];
    let next = this.rows[0]?.number ?? 1;
    let skipped: Row[] = [];
    for (const [at, row] of this.rows.entries()) {
      const text = this.chosen.get(at);
      if (text === undefined) {
        skipped.push(row);
        continue;
      }
      if (row.number > next) lines.push(this.gap(skipped, next, row.number - 1));
      lines.push(text);
      next = row.number + row.times;
      skipped = [];
    }
    return lines.join("\n");
  }

  /** The note of a gap, or its lines where they are no longer than the note. */
  private gap(skipped: Row[], first: number, last: number): string {
    const note = gapNote(first, last);
    const count = last - first + 1;
    if (count > note.length || skipped.reduce((sum, { times }) => sum + times, 0) < count) return note;
    const text = skipped.flatMap((row) => Array(row.times).fill(row.text)).join("\n");
    return text.length <= note.length ? text : note;
  }
}
