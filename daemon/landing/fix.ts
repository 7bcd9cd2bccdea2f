// What the agent is told when a landing goes back to it.

import { relative } from "node:path";
import { namedCheck } from "../../protocol/check-name.ts";
import { Until } from "../../protocol/content/goal.ts";
import type { LandingEnd } from "../../protocol/content/worktree.ts";
import { asData, singleQuoted } from "../../protocol/text.ts";
import type { LandingTerms } from "../store/parallel/landings.ts";
import type { Obstacle } from "../worktrees/commit-work.ts";
import { listed } from "../worktrees/work.ts";

const MOST_SEARCHED = 100;
const LEAVE_GIT = "Do not commit, rebase or push: Hearth lands the work once you are done.";

export interface Conflicts {
  files: string[];
  /** Those of them that git could put no markers in: binary, or deleted on one side. */
  unmarked: string[];
}

/** The goal runs in `cwd`. */
export function fixFor(
  { status, details }: Obstacle,
  { files: conflicts, unmarked }: Conflicts,
  { base, check }: LandingTerms,
  cwd: string,
): { text: string; until: Until } {
  const way = check && relative(cwd, check.folder);
  const passes = check && (way ? `cd ${singleQuoted(way)} && (\n${check.command}\n)` : check.command);
  if (status === "checkFailed") {
    const text =
      `Your work is now on top of ${base}, which may have gained other changes, and there its check fails. ` +
      `Make it pass, and keep what both sides meant. ${LEAVE_GIT}\n<check-output>\n${asData(details.output ?? "")}\n</check-output>`;
    return { text, until: Until.parse({ command: check && way ? namedCheck(check.command, passes ?? "") : passes }) };
  }
  // With `:/:` joined to it, a name is not taken for one of the check's own scripts, whose change is warned of.
  const paths = conflicts.slice(0, MOST_SEARCHED).map((name) => singleQuoted(`:/:${name.replace(/[*?[\\]/g, "\\$&")}`));
  const hasNoMarkers = `! git grep -nE '^(<{7}|>{7}) ' -- ${paths.join(" ")}`;
  const choose =
    unmarked.length > 0
      ? `These have no markers, since they are binary or one side deleted them: ${asData(listed(unmarked))}. ` +
        `Compare HEAD (yours) with MERGE_HEAD (${base}), and leave each as it should be, or delete it. `
      : "";
  const text =
    `Your work conflicts with what ${base} has gained. Hearth has begun to merge ${base}, which left conflicts in ` +
    `${asData(listed(conflicts))} (from the repository's top). Edit them so that they keep what both sides meant. ${choose}${LEAVE_GIT}`;
  const command = check
    ? namedCheck(`no conflict markers, and ${check.command}`, `${hasNoMarkers} && (\n${passes}\n)`)
    : namedCheck("no conflict markers", hasNoMarkers);
  return { text, until: Until.parse({ command }) };
}

/** No check can tell whether the agent saw to a conflict that has no markers, so the user hears of it. */
export function unmarkedNotes(files: string[] | undefined, { status }: LandingEnd): string[] {
  if (status !== "landed" || !files?.length) return [];
  return [`Check ${listed(files)}: a conflict in a binary or deleted file lands as the agent left it.`];
}
