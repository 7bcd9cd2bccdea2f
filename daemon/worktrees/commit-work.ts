import { lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { LandingEnd } from "../../protocol/content/worktree.ts";
import { type Checkout, literal } from "../../tools/git/repository/checkout.ts";
import { hasMarkers } from "../../tools/git/repository/conflict-markers.ts";
import { howToFinish, operationIn, workingState } from "../../tools/git/repository/working-state.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Site } from "./site.ts";
import { allBut, differences, listed, unmergedIn, untrackedIn, type Work, workIn } from "./work.ts";

const FROM_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Why work cannot go on to its base. Nothing has been lost. */
export class Obstacle extends Error {
  constructor(
    readonly status: Exclude<LandingEnd["status"], "landed">,
    reason: string,
    readonly details: Pick<LandingEnd, "files" | "output"> = {},
  ) {
    super(reason);
  }
}

/** Runs git with its hooks, and makes an obstacle of a failure. */
export async function requireGit(site: Site, args: string[], failure: string, stdin?: string): Promise<void> {
  const { ok, remarks } = await site.git(args, stdin);
  site.actor.signal.throwIfAborted();
  if (!ok) throw new Obstacle("blocked", failure, { output: remarks });
}

/**
 * Commits all of a worktree's work. Afterwards its commits since `ancestor` form one line, none of them holds a
 * withheld file, and its tracked files are exactly those of HEAD. `isFixed`: the agent has seen to the open conflicts.
 */
export async function commitWork(site: Site, worktree: Worktree, message: string, isFixed = false): Promise<Work> {
  const { checkout, root } = site;
  const operation = await operationIn(checkout);
  if (operation && operation !== "merge")
    throw new Obstacle("blocked", `A ${operation} is under way in ${root}. Finish it with ${howToFinish(operation)}.`);
  const work = await workIn(site, worktree);
  const { ancestor, withheld } = work;
  await requireNoMarkers(checkout, work, operation === "merge");
  // A conflict in a binary or a deleted file has no markers.
  const unresolved = isFixed ? [] : await unmergedIn(checkout);
  if (unresolved.length > 0) {
    const reason = `These are still in conflict in ${root}: ${listed(unresolved)}. Once they are right, \`git add\` them.`;
    throw new Obstacle("conflict", reason, { files: unresolved });
  }
  const tracked = withheld.filter(({ change }) => change !== "added").map(({ name }) => name);
  if (tracked.length > 0) {
    const reason = `Hearth never commits a denied file, and these have changed: ${listed(tracked)}. Put them back in ${root}.`;
    throw new Obstacle("blocked", reason, { files: tracked });
  }

  const staged = withheld.filter(({ modes }) => modes).map(({ name }) => literal(name));
  const unstage = ["rm", "--quiet", "--cached", "--force", ...FROM_STDIN];
  if (staged.length > 0) await requireGit(site, unstage, "The work could not be staged.", staged.join("\0"));
  // Git refuses to hear of an ignored file, even as one to leave out.
  const untracked = new Set(await untrackedIn(checkout));
  const others = allBut(withheld.filter(({ name }) => untracked.has(name)));
  await requireGit(site, ["add", "--all", ...FROM_STDIN], "The work could not be staged.", others);
  await commitIndex(site, message, operation === "merge");

  if (await needsSquash(checkout, work)) await squash(site, ancestor, message);
  const slipped = (await differences(checkout, [ancestor, "HEAD"])).map(({ name }) => name).filter(work.whyWithheld);
  if (slipped.length > 0)
    throw new Obstacle("blocked", `A hook added ${listed(slipped)}, which Hearth never commits.`, { files: slipped });
  await requireClean(site, "A hook changed these after the commit");
  return work;
}

/** `who` begins the sentence that names the tracked files which differ from HEAD. */
export async function requireClean({ checkout }: Site, who: string): Promise<void> {
  const files = (await workingState(checkout)).entries
    .filter(({ kind }) => kind !== "untracked")
    .map(({ name }) => name);
  if (files.length > 0)
    throw new Obstacle("blocked", `${who}: ${listed(files)}. Land again to include them.`, { files });
}

async function commitIndex(site: Site, message: string, isMerge = false): Promise<void> {
  const isEmpty = (await differences(site.checkout, ["--cached", "HEAD"])).length === 0;
  if (isEmpty && !isMerge) return;
  const failure = "Git did not commit the work, as when a hook objects or no author is set.";
  await requireGit(site, ["commit", "--quiet", "--cleanup=whitespace", "--file=-"], failure, message);
}

/** Staging a file would pass it off as resolved, so markers count in any file that has gained them. */
async function requireNoMarkers(checkout: Checkout, { changes, ancestor }: Work, isMerging: boolean): Promise<void> {
  const hasMerged = isMerging || (await checkout.text("rev-list", "--merges", "-1", `${ancestor}..HEAD`, "--")) !== "";
  const unmerged = new Set(await unmergedIn(checkout));
  const files: string[] = [];
  for (const { name, change } of changes.filter(({ name }) => hasMerged || unmerged.has(name))) {
    const real = checkout.realOf(name);
    if (!lstatSync(real, { throwIfNoEntry: false })?.isFile() || !hasMarkers(await readFile(real))) continue;
    if (change === "added" || !hasMarkers(await checkout.bytes(["cat-file", "blob", `${ancestor}:${name}`])))
      files.push(name);
  }
  if (files.length > 0) throw new Obstacle("conflict", `Conflict markers are left in ${listed(files)}.`, { files });
}

/** A rebase would meet a merge's conflicts again, and would keep a withheld file in the history. */
async function needsSquash(checkout: Checkout, { ancestor, whyWithheld }: Work): Promise<boolean> {
  const range = [`${ancestor}..HEAD`, "--"];
  if (await checkout.text("rev-list", "--merges", "-1", ...range)) return true;
  const touched = await checkout.records("log", "-z", "--format=", "--name-only", "--no-renames", ...range);
  return touched.some((name) => name && whyWithheld(name));
}

/** One commit on the ancestor, which keeps the messages of those that it replaces. */
async function squash(site: Site, ancestor: string, message: string): Promise<void> {
  const range = [`${ancestor}..HEAD`, "--"];
  const earlier = await site.checkout.records("log", "-z", "--reverse", "--no-merges", "--format=%B", ...range);
  const whole = [...new Set([message, ...earlier].map((each) => each.trim()))].join("\n\n");
  await requireGit(site, ["reset", "--quiet", "--soft", ancestor], "The commits could not be joined.");
  await commitIndex(site, whole);
}
