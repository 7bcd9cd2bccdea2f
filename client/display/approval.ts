import type { ApprovalRequest } from "../../protocol/content/event-parts.ts";
import { diffRows } from "./diff.ts";
import { lineCounts, shortId } from "./format.ts";
import { printable, printableLine, visible } from "./printable.ts";
import { type Fit, unfitted } from "./result.ts";
import type { Style } from "./style.ts";

/** All that a person must see before answering. Each line of a command is marked, so none can pass for Hearth's own. */
export function approvalLines(
  { approvalId, agent, summary, command, diff, isDiffCut, warning, question }: ApprovalRequest,
  style: Style,
  fit: Fit = unfitted,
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
    ...(diff ? diffRows(diff, command === undefined ? summary : "", style).flatMap(fit) : []),
    ...(isDiffCut ? [style.yellow(`! Long files are cut. To see all: hearth approvals ${shortId(approvalId)}`)] : []),
    ...(warning ? [style.yellow(`! ${printableLine(warning)}`)] : []),
  ];
}
