import { LINES_AFTER, LINES_BEFORE, type Row } from "./candidates.ts";

/** So many headlines that differ only after a colon are taken for one assertion in a loop. */
const LOOP = 4;
const MOST_REASONS = 6;
const TAP_NUMBER = /^\s*not ok \d+/;
const PYTEST_LISTED = /^((?:FAILED|ERROR) [^\s:]+)::.*? - (.+)/;
const COMPARED = /^\s*(?:expected|actual|received)\b.{0,12}:/i;

/** One failure, which stands for those like it. All numbers but `more` are indexes of rows. */
export interface Failure {
  at: number;
  /** How many later failures are like this one. */
  more: number;
  /** The headline, with the name of its test where that is another line. */
  heading: number[];
  /** The few lines that say what went wrong. */
  reasons: number[];
  /** The headline, what follows it up to the next test, and the few lines before. */
  context: number[];
}

export function distinctFailures(rows: Row[]): Failure[] {
  const places = new Map(rows.map((row, at) => [row, at]));
  const failed = rows.filter(({ kind }) => kind === "failure");
  const stems = new Map<string, number>();
  for (const row of failed) stems.set(stemOf(row), (stems.get(stemOf(row)) ?? 0) + 1);

  const found = new Map<string, Failure>();
  for (const row of failed) {
    const at = places.get(row) ?? 0;
    const after = walk(rows, at, 1, LINES_AFTER);
    const key = likenessOf(
      row,
      after.flatMap((next) => rows[next] ?? []),
      (stems.get(stemOf(row)) ?? 0) >= LOOP,
    );
    const first = found.get(key);
    if (first) {
      first.more += row.times;
      continue;
    }
    const title = row.title && places.get(row.title);
    found.set(key, {
      at,
      more: 0,
      heading: title === undefined ? [at] : [at, title],
      reasons: reasonsIn(rows, after),
      context: [at, ...after, ...walk(rows, at, -1, LINES_BEFORE)],
    });
  }
  return [...found.values()];
}

function stemOf({ text, title }: Row): string {
  return `${title?.number} ${text.replace(TAP_NUMBER, "").split(": ")[0]}`;
}

/** TAP's failures are alike by test and wording, pytest's by their error, and others only when they are equal. */
function likenessOf(row: Row, after: Row[], isInLoop: boolean): string {
  const { text, title } = row;
  if (TAP_NUMBER.test(text))
    return title && isInLoop ? stemOf(row) : `${title?.number} ${text.replace(TAP_NUMBER, "")}`;
  const errors = text.startsWith("_") ? after.filter((next) => next.text.startsWith("E  ")) : [];
  if (errors.length > 0) return errors.map((error) => error.text).join("\n");
  return PYTEST_LISTED.exec(text)?.slice(1).join(" ") ?? text;
}

/** The compared values if there are any, which YAML may put on the next line. Otherwise the first clues. */
function reasonsIn(rows: Row[], after: number[]): number[] {
  const textAt = (at: number): string => rows[at]?.text ?? "";
  const compared = after.filter(
    (at) => COMPARED.test(textAt(at)) || (COMPARED.test(textAt(at - 1)) && /: [|>]-?$/.test(textAt(at - 1))),
  );
  return (compared.length > 0 ? compared : after.filter((at) => rows[at]?.kind === "clue")).slice(0, MOST_REASONS);
}

function walk(rows: Row[], at: number, step: 1 | -1, most: number): number[] {
  const found: number[] = [];
  for (let next = at + step; Math.abs(next - at) <= most; next += step) {
    const kind = rows[next]?.kind;
    if (!kind || kind === "pass" || kind === "failure" || !follows(rows, step > 0 ? next : next + 1)) break;
    if (kind !== "frame") found.push(next);
  }
  return found;
}

/** Whether no line of the output lies between this row and the one before. */
export function follows(rows: Row[], at: number): boolean {
  const before = rows[at - 1];
  return before !== undefined && before.number + before.times === rows[at]?.number;
}
