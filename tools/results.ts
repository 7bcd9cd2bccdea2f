import type { ToolResult } from "../protocol/content/content.ts";
import type { ToolDetails } from "../protocol/content/tool-details.ts";
import { HearthError, messageOf, systemCode } from "../protocol/errors.ts";
import { head, oneLine } from "../protocol/text.ts";
import { Declined, type ToolOutput } from "./tool.ts";

// Tools cut their own output. This much more is allowed for the notes that say so.
const NOTE_ALLOWANCE = 2000;
const OUTCOME_LENGTH = 100;

const SYSTEM_ADVICE: Record<string, string> = {
  EACCES: "The file's permissions do not allow this.",
  EPERM: "The system does not allow this.",
  ENOTDIR: "Part of the path is a file, not a folder.",
  ENOSPC: "The disk is full; free some space.",
  EROFS: "The file system is read-only.",
  ELOOP: "Symbolic links in the path form a loop.",
};

export function resultOf(summary: string, output: ToolOutput, ms: number, budget: number): ToolResult {
  const limit = (output.budget ?? budget) + NOTE_ALLOWANCE;
  const over = output.text.length - limit;
  const text =
    over > 0
      ? `${head(output.text, limit)}\n[${over} more characters were cut. Ask for less, or in a call of its own.]`
      : output.text;
  const outcome = oneLine(output.outcome ?? output.text, OUTCOME_LENGTH);
  const { ok = true, images, diff, details, calls } = output;
  return { ok, text, summary, outcome, ms: Math.round(ms), images, diff, details, calls };
}

export function failure(summary: string, text: string, details?: ToolDetails): ToolResult {
  return resultOf(summary, { ok: false, text, details }, 0, 10_000);
}

export function failureBy(summary: string, error: unknown, details?: ToolDetails): ToolResult {
  const result = failure(summary, explainFailure(error), details);
  return error instanceof Declined ? { ...result, outcome: oneLine(error.outcome, OUTCOME_LENGTH) } : result;
}

/** A tool's failure is its result. A failure of Hearth itself, such as its database, is thrown on. */
export function explainFailure(error: unknown): string {
  if (error instanceof HearthError) throw error;
  const advice = SYSTEM_ADVICE[systemCode(error) ?? ""];
  return advice ? `${advice} (${messageOf(error)})` : messageOf(error);
}
