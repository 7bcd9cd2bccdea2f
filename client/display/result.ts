// What stands under a call's line.
import type { ToolResult } from "../../protocol/content/content.ts";
import { plural } from "../../protocol/text.ts";
import { failedCommandOf, isCommand, printedLines, urlsIn } from "../core/view/output.ts";
import { briefLine, diffRows, type Row, shortDiffRows } from "./diff.ts";
import { printable } from "./printable.ts";
import type { Style } from "./style.ts";

const FAILURE_LINES = 6;

/** Turns a row into lines. A screen that knows its width wraps or cuts the row's text here. */
export type Fit = (row: Row) => string[];
export const unfitted: Fit = ({ gutter, code }) => [`  ${gutter}${code}`];

/** The start of an edit's diff, the end of a failed command's output, and the addresses that a command printed. */
export function briefRows(result: ToolResult, style: Style, hint = ""): Row[] {
  const command = isCommand(result) ? result : failedCommandOf(result);
  return [
    ...(command ? commandRows(command, style, hint) : []),
    ...(result.diff ? shortDiffRows(result.diff, result.summary, style, hint) : []),
  ];
}

function commandRows(result: ToolResult, style: Style, hint: string): Row[] {
  const printed = printedLines(result);
  const hasFailed = !result.ok || result.details?.failedStage !== undefined;
  const shown = hasFailed ? printed.filter((line) => line.trim()) : [];
  const hidden = shown.length > FAILURE_LINES + 1 ? shown.splice(0, shown.length - FAILURE_LINES).length : 0;
  // Of an excerpt, the count would be wrong.
  const earlier = result.details?.hasMore ? "earlier lines" : plural(hidden, "earlier line");
  return [
    ...(hidden > 0 ? [outputRow(style.dim(`… ${earlier}${hint}`), style)] : []),
    ...shown.map((line) => outputRow(printable(briefLine(line)), style)),
    ...urlRows(urlsIn(printed.join("\n")), shown, style),
  ];
}

/** A result in full. */
export function wholeRows(result: ToolResult, style: Style): Row[] {
  const { diff, summary, text, calls } = result;
  const changes = diff ? diffRows(diff, summary, style) : [];
  if (diff && !calls) return changes;
  const lines = isCommand(result) ? printedLines(result) : text.trimEnd().split("\n");
  // A refusal or a batch's text speaks to the model, and must not pass for Hearth's words to the reader.
  const label = !isCommand(result) && (calls || !result.ok) ? [{ gutter: "", code: style.dim("The model read:") }] : [];
  return [...changes, ...label, ...lines.map((line) => outputRow(printable(line), style))];
}

/** Those of the addresses that the `shown` lines do not have. */
export function urlRows(urls: string[], shown: string[], style: Style): Row[] {
  return urls
    .filter((url) => !shown.some((line) => line.includes(url)))
    .map((url) => ({ gutter: "", code: `${style.dim("→")} ${style.cyan(printable(url))}`, isWhole: true }));
}

function outputRow(code: string, style: Style): Row {
  return { gutter: style.dim("│ "), code };
}
