import type { ReviewHunk } from "../../../protocol/content/review.ts";
import { changedWords, type Effort, type Span } from "./words.ts";

export type Hunk = Pick<ReviewHunk, "oldStart" | "newStart" | "lines">;

export interface DiffLine {
  kind: "context" | "removed" | "added" | "remark";
  /** Without its sign. It is as the file has it, so a display must escape it. */
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** Where it differs from the line that it replaces, or that replaces it. */
  words: Span[];
}

const KINDS: Record<string, DiffLine["kind"]> = { "-": "removed", "+": "added", "\\": "remark" };
const EFFORT_PER_HUNK = 500_000;
/** How many added lines are tried as the partner of a removed one. */
const LOOK_AHEAD = 4;

/** A hunk's lines with their numbers and changed words. A carriage return stays only where line ends have changed. */
export function diffLines({ oldStart, newStart, lines }: Hunk): DiffLine[] {
  let [oldNumber, newNumber] = [oldStart, newStart];
  const keepsReturns = changesLineEnds(lines);
  const numbered = lines.map((line): DiffLine => {
    const kind = KINDS[line.charAt(0)] ?? "context";
    if (kind === "remark") return { kind, text: line.slice(1).trim(), words: [] };
    return {
      kind,
      text: line.slice(1, line.endsWith("\r") && !keepsReturns ? -1 : undefined),
      oldNumber: kind === "added" ? undefined : oldNumber++,
      newNumber: kind === "removed" ? undefined : newNumber++,
      words: [],
    };
  });
  const effort = { left: EFFORT_PER_HUNK };
  let run: DiffLine[] = [];
  for (const line of numbered) {
    if (line.kind !== "context") run.push(line);
    else if (run.length > 0) {
      markWords(run, effort);
      run = [];
    }
  }
  markWords(run, effort);
  return numbered;
}

function changesLineEnds(lines: string[]): boolean {
  const added = new Set(lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1)));
  return lines.some(
    (line) => line.startsWith("-") && added.has(line.endsWith("\r") ? line.slice(1, -1) : `${line.slice(1)}\r`),
  );
}

/** Pairs the removed lines of a run with its added ones, in order. */
function markWords(run: DiffLine[], effort: Effort): void {
  const added = run.filter(({ kind }) => kind === "added");
  let next = 0;
  for (const removed of run.filter(({ kind }) => kind === "removed")) {
    for (const [skipped, partner] of added.slice(next, next + LOOK_AHEAD).entries()) {
      const spans = changedWords(removed.text, partner.text, effort);
      if (!spans) continue;
      [removed.words, partner.words] = spans;
      next += skipped + 1;
      break;
    }
  }
}
