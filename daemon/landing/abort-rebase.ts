import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { operationIn } from "../../tools/git/repository/working-state.ts";
import { requireGit } from "../worktrees/commit-work.ts";
import type { Site } from "../worktrees/site.ts";

/**
 * Takes back a landing's rebase, even one whose git was killed. All of the work was committed before the rebase began, so
 * this loses none.
 */
export async function abortRebase(site: Site): Promise<void> {
  const { checkout, root } = site;
  if ((await operationIn(checkout)) !== "rebase" || (await site.git(["rebase", "--abort"])).ok) return;
  const failure = `A rebase was cut short in ${root}, and git cannot take it back.`;
  // On a branch, git had not begun or was done, and only a part of its notes is there.
  if (await checkout.find("symbolic-ref", "--quiet", "HEAD")) return requireGit(site, ["rebase", "--quit"], failure);
  // Files that git wrote before it could write its index stand in the way of an abort.
  const start = await readFile(join(await checkout.gitFolder(), "rebase-merge", "orig-head"), "utf8");
  await requireGit(site, ["reset", "--quiet", "--hard", start.trim()], failure);
  await requireGit(site, ["rebase", "--abort"], failure);
}
