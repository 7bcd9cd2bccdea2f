import { middleCut } from "../../../protocol/text.ts";
import { type Candidates, LINES_AFTER, LINES_BEFORE, type Row } from "./candidates.ts";

/** Passing tests that take more characters than this are left out, even where they would fit. */
const FEW_PASSES = 1500;
/** What a test run gets for lines that tell of no failure. */
const ROOM_WHEN_PASSING = 2000;
const WIDEST_LINE = 400;
const GAP_NOTE_ROOM = 36;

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

  const choice = new Choice(rows, room);
  const telling = rows.flatMap(({ kind }, at) => (kind === "pass" || kind === "frame" ? [] : [at]));
  const ofKind = (kind: Row["kind"]) => telling.filter((at) => rows[at]?.kind === kind);
  const failures = ofKind("failure");
  const contexts = failures.map((at) => contextOf(rows, at));

  choice.take([rows.length - 1, ...telling.filter((at) => at >= rows.length - 12).reverse()], Math.max(room / 8, 500));
  choice.take([0, ...telling.filter((at) => at < 5)], room / 16);
  choice.take(failures.slice(0, 3), room);
  // Many runners name a failure in their list of tests, and explain it only later.
  const explained = contexts.filter((context) => context.length > 3);
  for (const context of explained.slice(0, 2)) choice.take(context, room / 5);
  choice.take(distinct(rows, failures), room / 2.5);
  const inContext = new Set(contexts.flat());
  const clues = distinct(rows, ofKind("clue"));
  choice.take(
    clues.filter((at) => inContext.has(at)),
    room / 5,
  );
  for (const context of explained) choice.take(context, room / 4);
  choice.take(clues, room / 8);
  if (failures.length <= 2) choice.take(contexts.flat(), room);

  const spare = isTestRun || failures.length > 0 ? Math.min(ROOM_WHEN_PASSING - choice.used, room) : room - choice.used;
  choice.take(telling, spare / 3);
  choice.take(telling.toReversed(), (2 * spare) / 3);
  return { text: choice.text(), isWhole: false };
}

/** A failure, what follows it up to the next test, and the few lines before. */
function contextOf(rows: Row[], at: number): number[] {
  const walk = (step: 1 | -1, most: number): number[] => {
    const found: number[] = [];
    for (let next = at + step; Math.abs(next - at) <= most; next += step) {
      const kind = rows[next]?.kind;
      if (!kind || kind === "pass" || kind === "failure" || !follows(rows, step > 0 ? next : next + 1)) break;
      if (kind !== "frame") found.push(next);
    }
    return found;
  };
  return [at, ...walk(1, LINES_AFTER), ...walk(-1, LINES_BEFORE)];
}

/** Whether no line of the output lies between this row and the one before. */
function follows(rows: Row[], at: number): boolean {
  const before = rows[at - 1];
  return before !== undefined && before.number + before.times === rows[at]?.number;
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

  constructor(
    private readonly rows: Row[],
    private readonly room: number,
  ) {
    this.width = Math.floor(Math.max(Math.min(WIDEST_LINE, room / 4), room / (2 * rows.length), 2));
  }

  /** Takes rows in the order given, until they have used `share` characters or the room is full. */
  take(places: number[], share: number): void {
    const limit = this.used + share;
    for (const at of places) {
      const row = this.rows[at];
      if (!row || this.chosen.has(at)) continue;
      const text = show(row, this.width);
      const joinsBefore = this.chosen.has(at - 1) && follows(this.rows, at);
      const joinsAfter = this.chosen.has(at + 1) && follows(this.rows, at + 1);
      const cost = text.length + 1 + GAP_NOTE_ROOM * (1 - Number(joinsBefore) - Number(joinsAfter));
      if (this.used >= limit || this.used + cost > this.room) return;
      this.used += cost;
      this.chosen.set(at, text);
    }
  }

  text(): string {
    const lines: string[] = [];
    let next = this.rows[0]?.number ?? 1;
    for (const [at, { number, times }] of this.rows.entries()) {
      const text = this.chosen.get(at);
      if (text === undefined) continue;
      if (number > next) lines.push(`[${number > next + 1 ? `lines ${next}-` : "line "}${number - 1} left out]`);
      lines.push(text);
      next = number + times;
    }
    return lines.join("\n");
  }
}
