// How a call looks in the transcript: its request, if it asked, and its result.
import { visibleWidth } from "@earendil-works/pi-tui";
import { firstSentence, plural } from "../../../protocol/text.ts";
import { approvalLines } from "../../display/approval.ts";
import { toolLines, unnamedToolLine } from "../../display/format.ts";
import { briefRows, wholeRows } from "../../display/result.ts";
import type { Approval, ToolResult } from "../../sdk/index.ts";
import { clip, shortRow, wrap, wrapRow } from "../text/lines.ts";
import { style } from "../text/theme.ts";

const LONG_REQUEST_ROWS = 14;
/** The mark of a question, or the number of a choice. */
const LEAD = /^ *\S+ /;

export interface Showing {
  isWhole?: boolean;
  /** The call's request stands right above, so the result does not name the call again. */
  isUnderRequest?: boolean;
  /** The diff was shown when it was approved. */
  isDiffKnown?: boolean;
}

/** What is to be approved or answered. A long request repeats its heading, which has scrolled away. */
export function requestLines(approval: Approval, width: number): string[] {
  const lines = approvalLines(approval, style, (row) => wrapRow(row, width));
  if (approval.question) return lines.flatMap((line) => wrap(line.replace(LEAD, ""), width, LEAD.exec(line)?.[0]));
  if (approval.warning) lines.push(...wrap(lines.pop() ?? "", width - 2).map((row, at) => (at ? `  ${row}` : row)));
  const rows = lines.reduce((sum, line) => sum + Math.ceil(visibleWidth(line) / width), 0);
  const again = `${lines[0]}${style.dim(` · ${plural(lines.length - 1, "line")} above`)}`;
  return rows > LONG_REQUEST_ROWS ? [...lines, ...wrap(again, width)] : lines;
}

export function resultLines(result: ToolResult, width: number, showing: Showing): string[] {
  const { isWhole, isUnderRequest, isDiffKnown } = showing;
  const heading = isUnderRequest ? [unnamedToolLine(result, style, width)] : toolLines(forPeople(result), style, width);
  const body = isWhole
    ? wholeRows(result, style).flatMap((row) => wrapRow(row, width))
    : (isDiffKnown ? [] : briefRows(result, style, " · ctrl-o")).flatMap((row) => shortRow(row, width));
  return [...heading.map((line) => clip(line, width)), ...body];
}

/** A call that could not be prepared says why in its first sentence, and then advises the model. */
function forPeople(result: ToolResult): ToolResult {
  const { ok, details, summary, outcome } = result;
  if (details?.inShell) return { ...result, summary: summary.replace(/^shell: | \(as a job\)$/g, "") };
  return !ok && !details && /^\w+$/.test(summary) ? { ...result, outcome: firstSentence(outcome) } : result;
}

/** A plan and follow-ups have events of their own, which say more than the call's result. */
export function isShownOtherwise({ tool, ok }: { tool: string; ok: boolean }): boolean {
  return ok && ["update_plan", "suggest_followups"].includes(tool);
}
