import { hash } from "node:crypto";
import { ToolError } from "../tool.ts";

const MOST_REMEMBERED = 256;

/** By real path, the version in which a patch or an edit left each of its files. */
export type PatchOutcome = Map<string, string>;

/** A file alone cannot show that a patch which removes one of two like lines has been applied. */
const outcomes = new Map<string, PatchOutcome>();

export function rememberOutcome(patch: string, root: string, outcome: PatchOutcome): void {
  outcomes.set(keyOf(patch, root), outcome);
  const [oldest] = outcomes.keys();
  if (oldest && outcomes.size > MOST_REMEMBERED) outcomes.delete(oldest);
}

export function lastOutcome(patch: string, root: string): PatchOutcome | undefined {
  return outcomes.get(keyOf(patch, root));
}

export function alreadyApplied(evidence: string): ToolError {
  return new ToolError(
    `Already applied: ${evidence}, so nothing was changed. ` +
      "Send alone any part that is still needed. To make the same change once more, use edit_file.",
  );
}

function keyOf(patch: string, root: string): string {
  return hash("sha256", `${root}\0${patch}`);
}
