import { alreadyApplied } from "../changes/applied.ts";
import { lineOfResult } from "../edit/repeated-edit.ts";
import { decodeText, formOf, UNMARKED } from "../text/encoding.ts";
import { Lines } from "../text/lines.ts";
import { LooseMatcher } from "../text/loose-match.ts";
import { showNearest } from "../text/nearest-text.ts";
import { SourceText, withoutLineEnd } from "../text/spans.ts";
import { ToolError } from "../tool.ts";
import type { Hunk } from "./file-patch.ts";
import { HunkFinder, linesLeft, oldLines } from "./hunk-finder.ts";
import { ambiguous, looseHunk } from "./loose-hunk.ts";

interface HunkOptions {
  budget: number;
  /** If given, a hunk may match loosely, and this hears of each that does. */
  onLoose?(note: string): void;
}

/** The file after its hunks. Context is copied from the file, so only `-` and `+` lines change any bytes. */
export function applyHunks(bytes: Buffer, hunks: Hunk[], name: string, { budget, onLoose }: HunkOptions): Buffer {
  if (hunks.length === 0) return bytes;
  // Git takes a byte-order mark for part of the first line.
  const form = formOf(bytes);
  const showsMark = form.encoding === "utf-8" && hunks.some((hunk) => oldLines(hunk)[0]?.startsWith("\ufeff"));
  const source = new SourceText(bytes, showsMark ? UNMARKED : form);
  const lines = new Lines(source.text);
  const finder = new HunkFinder(lines);

  let matcher: LooseMatcher | undefined;
  const mended = (hunk: Hunk, title: string): Hunk => {
    if (!onLoose || finder.fitsSomewhere(hunk) || finder.isAppliedAsStated(hunk)) return hunk;
    matcher ??= new LooseMatcher(lines);
    const loose = looseHunk(hunk, matcher, title);
    if (loose) onLoose(loose.note);
    return loose?.hunk ?? hunk;
  };

  const holdsResultOf = (hunk: Hunk): boolean => {
    if (!matcher) return finder.holdsResultOf(hunk);
    const result = linesLeft(hunk);
    const has = (wanted: string): boolean => hunk.lines.some(({ sign, text }) => sign === wanted && /\w/.test(text));
    // Without context, the same lines in another part of the file would pass for the result.
    if (!has(" ") && !lineOfResult(source, oldLines(hunk).join(""), result.join(""))) return false;
    return finder.holdsResultOf(hunk) || (has("+") && matcher.placesOf(result.map(withoutLineEnd)).length === 1);
  };

  const placed = hunks.map((given, index) => {
    const title = `Hunk ${index + 1} of ${name}`;
    const hunk = mended(given, title);
    const [at, ...others] = finder.placesOf(hunk);
    // Later hunks state their lines as they were before the earlier ones, so only the first can be held to them.
    const isApplied = at === undefined ? holdsResultOf(hunk) : others.length === 0 && finder.isApplied(hunk, at);
    if (isApplied || (index === 0 && finder.isAppliedAsStated(hunk))) {
      throw alreadyApplied(`${name} holds the result of its hunk ${index + 1}`);
    }
    if (at === undefined) {
      const anchor = finder.missingAnchor(hunk);
      const nearest = showNearest(decodeText(bytes), anchor ?? oldLines(hunk).join(""), budget);
      const atEnd = hunk.atEnd || hunk.lines.some(({ text }) => !text.endsWith("\n")) ? " at the file's end" : "";
      throw new ToolError(
        `${title} ${anchor ? "has an @@ line that is not in the file" : `does not match${atEnd}`}. ${nearest}`,
      );
    }
    if (others.length > 0) throw ambiguous(title, [at, ...others]);
    return { hunk, at, title };
  });

  const pieces: (string | string[])[] = [];
  let copied = 0;
  for (const { hunk, at, title } of placed.sort((left, right) => left.at - right.at)) {
    // Neighbouring hunks may share context, but no more than that.
    const first = hunk.lines.findIndex(({ sign }) => sign !== " ");
    if (first === -1) continue;
    if (at + first < copied) throw new ToolError(`${title} overlaps another hunk. Join the two.`);
    const last = hunk.lines.findLastIndex(({ sign }) => sign !== " ");
    const trailing = hunk.lines.length - 1 - last;
    const fresh = newLines(hunk, lines, at);
    pieces.push(lines.slice(copied, at + first), fresh.slice(first, fresh.length - trailing));
    copied = at + oldLines(hunk).length - trailing;
  }
  const result = [...pieces, lines.slice(copied)].flat().filter(Boolean);
  const ended = (line: string, index: number): string =>
    index === result.length - 1 || line.endsWith("\n") ? line : line + lineEndAt(lines, lines.length - 1);
  return source.withText(result.map(ended));
}

/** A hunk that has the file's own line ends is taken at its word. In any other, LF stands for the end used there. */
function newLines(hunk: Hunk, lines: Lines, at: number): string[] {
  const old = oldLines(hunk);
  const isLiteral =
    old.some((text) => text.endsWith("\n")) && old.every((text, index) => text === lines.at(at + index));
  const result: string[] = [];
  let next = at;
  for (const { sign, text } of hunk.lines) {
    if (sign === " ") result.push(lines.at(next) ?? "");
    if (sign !== "+") next++;
    else result.push(isLiteral ? text : text.replace(/(?<!\r)\n/, lineEndAt(lines, Math.max(at, next - 1))));
  }
  // A file with no line end after its last line stays that way, unless the hunk speaks of it.
  const isOpenEnded = next === lines.length && lines.at(next - 1)?.endsWith("\n") === false;
  const isSilent = hunk.lines.every(({ text }) => text.endsWith("\n"));
  if (isOpenEnded && isSilent && hunk.lines.findLast(({ sign }) => sign !== "-")?.sign === "+") {
    result.push(withoutLineEnd(result.pop() ?? ""));
  }
  return result;
}

/** A last line without an end borrows the one before it. */
function lineEndAt(lines: Lines, at: number): string {
  const line = [at, at - 1, at - 2].map((index) => lines.at(index)).find((text) => text?.endsWith("\n"));
  return line?.endsWith("\r\n") ? "\r\n" : "\n";
}
