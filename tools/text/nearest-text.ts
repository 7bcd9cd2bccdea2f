import { distance } from "fastest-levenshtein";
import { head } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";

const LONGEST_EXCERPT = 4000;
const COMPARED_CHARACTERS = 120;
const MOST_LINES = 50_000;
const MOST_WANTED_LINES = 40;

/** What to tell a caller whose `wanted` is not in `text`. */
export function showNearest(text: string, wanted: string, budget: number): string {
  const nearest = nearestText(text, wanted);
  if (!nearest) return "Read the file again and copy the text exactly.";

  const excerpt = head(nearest.text, Math.min(LONGEST_EXCERPT, budget - NOTE_ROOM));
  const lines = [`The nearest text starts at line ${nearest.line}:`, excerpt];
  if (excerpt !== nearest.text) lines.push("[Cut. Read the file for the rest.]");
  if (excerpt.includes("\t") && !wanted.includes("\t")) lines.push("[The file has tabs here.]");
  if (excerpt.includes("\ufffd")) lines.push("[\ufffd stands for bytes that are not UTF-8. Match the text beside it.]");
  return lines.join("\n");
}

/** The lines of `text` that look most like `wanted`. They are only shown, never edited. */
export function nearestText(text: string, wanted: string): { line: number; text: string } | undefined {
  const lines = text.split(/\r?\n/, MOST_LINES);
  const actual = lines.map(essenceOf);
  const sought = wanted.trim().split("\n", MOST_WANTED_LINES).map(essenceOf);
  const anchor = sought.reduce((longest, line) => (line.length > longest.length ? line : longest));
  const anchorAt = sought.indexOf(anchor);

  let best = { start: -1, score: 0.5 };
  for (let start = 0; start < lines.length; start++) {
    const equalLines = sought.filter((line, index) => line !== "" && line === actual[start + index]).length;
    const score = equalLines + likeness(anchor, actual[start + anchorAt] ?? "");
    if (score > best.score) best = { start, score };
  }
  if (best.start === -1) return undefined;
  return { line: best.start + 1, text: lines.slice(best.start, best.start + sought.length).join("\n") };
}

function essenceOf(line: string): string {
  return head(line.trim(), COMPARED_CHARACTERS).replace(/\s+/g, " ");
}

/** From 0 to 1. */
function likeness(sought: string, line: string): number {
  if (sought === "" || line.length < sought.length / 2) return 0;
  return line.includes(sought) ? 1 : 1 - distance(sought, line) / Math.max(sought.length, line.length);
}
