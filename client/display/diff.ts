// A session's changes, or one call's, as lines that are safe for a terminal. None is wrapped.
import type { Review, ReviewFile } from "../../protocol/content/review.ts";
import { columns, head, plural } from "../../protocol/text.ts";
import { type DiffLine, diffLines, type Hunk } from "../core/diff/lines.ts";
import { parseDiff } from "../core/diff/parse.ts";
import { shortId } from "./format.ts";
import { printable, printableLine, visible } from "./printable.ts";
import type { Style } from "./style.ts";

/** A piece of a line of code. */
export interface Token {
  text: string;
  colour?: keyof Style;
}

export interface Paints {
  style: Style;
  /** Splits each line into tokens. Without it, or for a language that it does not know, there is no syntax colour. */
  tokenize?(lines: string[], language: string): Token[][] | undefined;
}

/** A line's numbers and sign, and its text. They come apart so that a screen can wrap the text alone. */
export interface Row {
  gutter: string;
  code: string;
  /** It must be neither cut nor broken, as an address must not. */
  isWhole?: true;
}

const SIGNS = { context: " ", removed: "-", added: "+", remark: "\\" };
const COLOURS = { context: undefined, removed: "red", added: "green", remark: "dim" } as const;
const LEAST_DIGITS = 3;
const SHORT_ROWS = 12;
const BRIEF_LINE = 400;
const SHORT_CONTEXT = 1;

export function reviewLines(review: Review, paints: Paints): string[] {
  const { style } = paints;
  const idOf = shortHunkIds(review);
  const files = review.files.flatMap((file) => [
    fileHeading(file, style),
    ...(file.note ? [style.yellow(printableLine(file.note))] : []),
    ...file.hunks.flatMap((hunk) => [
      hunkHeading(idOf(hunk.hunkId), hunk.isKept, style),
      ...hunkRows(hunk, file.path, paints).map(({ gutter, code }) => gutter + code),
    ]),
    "",
  ]);
  return [...files, totalLine(review)];
}

export function statLines(review: Review): string[] {
  const rows = review.files.map(({ path, change, added, removed }) => [
    printableLine(path),
    change,
    `+${added} -${removed}`,
  ]);
  return [...columns(rows).trimEnd().split("\n"), totalLine(review)];
}

export function totalLine({ files, source, base }: Review): string {
  const sum = (side: "added" | "removed"): number => files.reduce((total, file) => total + file[side], 0);
  const relation = base && `${source === "landed" ? "landed on" : "against"} ${printableLine(base)}`;
  return [plural(files.length, "file"), `+${sum("added")} -${sum("removed")}`, relation].filter(Boolean).join(" · ");
}

export function noChangesLine({ source, base }: Review): string {
  return source === "worktree" && base
    ? `This session's worktree has no changes against ${printableLine(base)}.`
    : "This session has changed no file.";
}

export function fileHeading({ path, change, added, removed }: ReviewFile, style: Style): string {
  return `${style.bold(printableLine(path))}${style.dim(` · ${change} · +${added} -${removed}`)}`;
}

export function hunkHeading(id: string, isKept: boolean, style: Style): string {
  return style.cyan(`@@ ${id}`) + (isKept ? style.green(" ✓ kept") : "");
}

/** An id is shortened only where that still names one hunk. */
export function shortHunkIds({ files }: Review): (hunkId: string) => string {
  const counts = new Map<string, number>();
  for (const { hunkId } of files.flatMap(({ hunks }) => hunks))
    counts.set(shortId(hunkId), (counts.get(shortId(hunkId)) ?? 0) + 1);
  return (hunkId) => (counts.get(shortId(hunkId)) === 1 ? shortId(hunkId) : hunkId);
}

export function hunkRows(hunk: Hunk, path: string, { style, tokenize }: Paints): Row[] {
  const lines = diffLines(hunk);
  const digits = Math.max(LEAST_DIGITS, String(Math.max(hunk.oldStart, hunk.newStart) + lines.length).length);
  // Only the new side is code that hangs together. Removed lines stay plain red, which sets them apart.
  const current = lines.filter(({ newNumber }) => newNumber !== undefined);
  const language = path.replace(/^.*[./]/s, "").toLowerCase();
  const tokens = tokenize?.(
    current.map(({ text }) => text),
    language,
  );
  return lines.map((line) => {
    const { kind, text, oldNumber, newNumber } = line;
    const numbers = [oldNumber, newNumber].map((number) => String(number ?? "").padStart(digits)).join(" ");
    const own = newNumber === undefined ? undefined : tokens?.[newNumber - hunk.newStart];
    return {
      gutter: style[COLOURS[kind] ?? "dim"](`${numbers} ${SIGNS[kind]} `),
      code: paintCode(line, own ?? [{ text }], style),
    };
  });
}

function paintCode({ kind, text, words }: DiffLine, tokens: Token[], style: Style): string {
  const base = COLOURS[kind];
  const paint = (start: number, end: number, colour: keyof Style | undefined): string => {
    const piece = visible(text.slice(start, end));
    return colour && piece ? style[colour](piece) : piece;
  };
  let painted = "";
  let [done, tokenEnd] = [0, 0];
  for (const token of tokens) {
    tokenEnd += token.text.length;
    const colour = token.colour ?? base;
    for (const { start, end } of words) {
      if (start < done || start >= tokenEnd) continue;
      painted += paint(done, start, colour) + style.inverse(paint(start, end, base));
      done = end;
    }
    if (done >= tokenEnd) continue;
    painted += paint(done, tokenEnd, colour);
    done = tokenEnd;
  }
  return painted;
}

export function colourDiff(diff: string, style: Style): string[] {
  return printable(diff)
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => {
      if (line.startsWith("+")) return style.green(line);
      if (line.startsWith("-")) return style.red(line);
      return line.startsWith("@@") ? style.cyan(line) : line;
    });
}

/**
 * Every line of a diff. A lone file that `summary` names gets no heading. A diff with more in it than files and hunks,
 * such as a remark on a binary file, stays in its unified form, so that an approval hides nothing.
 */
export function diffRows(diff: string, summary: string, style: Style, trim = (hunk: Hunk): Hunk => hunk): Row[] {
  const files = parseDiff(diff);
  const parsed = files.reduce((sum, { hunks }) => hunks.reduce((all, { lines }) => all + 1 + lines.length, sum + 2), 0);
  const headers = [...diff.matchAll(/^--- a\/(.*)\n\+\+\+ b\/(.*)\n@@/gm)];
  if (parsed !== diff.replace(/\n$/, "").split("\n").length || headers.some(([, from, to]) => from !== to))
    return colourDiff(diff, style).map((code) => ({ gutter: "", code }));
  return files.flatMap(({ path, change, hunks }) => {
    const isNamed = files.length === 1 && change !== "deleted" && summary.includes(path);
    const heading = style.bold(printableLine(path)) + (change === "changed" ? "" : style.dim(` · ${change}`));
    return [
      ...(isNamed ? [] : [{ gutter: "", code: heading }]),
      ...hunks.flatMap((hunk, index) => [
        ...(index > 0 ? [{ gutter: "", code: style.dim("      ⋮") }] : []),
        ...hunkRows(trim(hunk), path, { style }),
      ]),
    ];
  });
}

/** The start of a diff, with little context. `hint` says how to see the rest. */
export function shortDiffRows(diff: string, summary: string, style: Style, hint = ""): Row[] {
  const rows = diffRows(diff, summary, style, withLessContext);
  if (rows.length <= SHORT_ROWS + 1) return rows;
  const rest = `… ${plural(rows.length - SHORT_ROWS, "more line")}${hint}`;
  return [...rows.slice(0, SHORT_ROWS), { gutter: "", code: style.dim(rest) }];
}

/** A minified file has lines that would fill the screen. */
export function briefLine(line: string): string {
  return line.length > BRIEF_LINE ? `${head(line, BRIEF_LINE)}…` : line;
}

function withLessContext({ oldStart, newStart, lines }: Hunk): Hunk {
  const isChange = (line: string): boolean => /^[+-]/.test(line);
  const start = Math.max(0, lines.findIndex(isChange) - SHORT_CONTEXT);
  const kept = lines.slice(start, lines.findLastIndex(isChange) + 1 + SHORT_CONTEXT);
  return { oldStart: oldStart + start, newStart: newStart + start, lines: kept.map(briefLine) };
}
