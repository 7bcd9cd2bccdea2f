// What the agent is told when a landing goes back to it.
import { relative } from "node:path";
import { Until } from "../../protocol/content/goal.ts";
import { asData, singleQuoted } from "../../protocol/text.ts";
import type { LandingTerms } from "../store/parallel/landings.ts";
import type { Obstacle } from "../worktrees/commit-work.ts";
import { listed } from "../worktrees/work.ts";

const MOST_SEARCHED = 100;
const LEAVE_GIT = "Do not commit, rebase or push: Hearth lands the work once you are done.";

/** `conflicts` are the files that hold conflict markers. The goal runs in `cwd`. */
export function fixFor(
  { status, details }: Obstacle,
  conflicts: string[],
  { base, check }: LandingTerms,
  cwd: string,
): { text: string; until: Until } {
  const way = check && relative(cwd, check.folder);
  const passes = check && (way ? `cd ${singleQuoted(way)} && (\n${check.command}\n)` : check.command);
  if (status === "checkFailed") {
    const text =
      `Your work is now on top of ${base}, which may have gained other changes, and there its check fails. ` +
      `Make it pass, and keep what both sides meant. ${LEAVE_GIT}\n<check-output>\n${asData(details.output ?? "")}\n</check-output>`;
    return { text, until: Until.parse({ command: passes }) };
  }
  const paths = conflicts.slice(0, MOST_SEARCHED).map((name) => singleQuoted(`:(top,literal)${name}`));
  const hasNoMarkers = `! git grep -nE '^(<{7}|>{7}) ' -- ${paths.join(" ")}`;
  const text =
    `Your work conflicts with what ${base} has gained. Hearth has begun to merge ${base}, which left conflicts in ` +
    `${asData(listed(conflicts))} (from the repository's top). Edit them so that they keep what both sides meant. ${LEAVE_GIT}`;
  return { text, until: Until.parse({ command: passes ? `${hasNoMarkers} && (\n${passes}\n)` : hasNoMarkers }) };
}
