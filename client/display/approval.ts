import type { ToolResult } from "../../protocol/content/content.ts";
import type { ApprovalRequest } from "../../protocol/content/event-parts.ts";
import { lineCounts, shortId } from "./format.ts";
import { printable, printableLine, visible } from "./printable.ts";
import type { Style } from "./style.ts";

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

/** A result in full, to stand under its line. */
export function resultLines({ diff, text }: ToolResult, style: Style): string[] {
  const lines = diff ? colourDiff(diff, style) : printable(text).trimEnd().split("\n").map(style.dim);
  return lines.map((line) => `  ${line}`);
}

/** All that a person must see before answering. Each line of a command is marked, so none can pass for Hearth's own. */
export function approvalLines(
  { approvalId, agent, summary, command, diff, isDiffCut, warning, question }: ApprovalRequest,
  style: Style,
): string[] {
  const mark = `${style.yellow("?")} ${agent ? `${style.cyan(printableLine(agent))}: ` : ""}`;
  if (question) {
    const choices = question.choices.map((choice, index) => `  ${index + 1}. ${printableLine(choice)}`);
    return [
      ...printable(question.text)
        .split("\n")
        .map((line) => mark + line),
      ...choices,
    ];
  }
  // The preview of a text to publish adds and removes no line.
  const counts = diff && !isDiffCut && /^[+-]/m.test(diff) ? style.dim(` · ${lineCounts(diff)}`) : "";
  const commandLines = command === undefined ? [] : visible(command).split("\n");
  return [
    `${mark}${style.bold(command === undefined ? printableLine(summary) : "Run a command")}${counts}`,
    ...commandLines.map((line, index) => `  ${style.dim(index === 0 ? "$" : ">")} ${line}`),
    ...(diff ? colourDiff(diff, style).map((line) => `  ${line}`) : []),
    ...(isDiffCut ? [style.yellow(`! Long files are cut. To see all: hearth approvals ${shortId(approvalId)}`)] : []),
    ...(warning ? [style.yellow(`! ${printableLine(warning)}`)] : []),
  ];
}
