import { lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { LandingEnd } from "../../protocol/content/worktree.ts";
import { type Checkout, literal } from "../../tools/git/repository/checkout.ts";
import { hasMarkers } from "../../tools/git/repository/conflict-markers.ts";
import { howToFinish, operationIn, workingState } from "../../tools/git/repository/working-state.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import { messagesOf, type OwnCommit, readOwnCommit, recordOwnCommit } from "./own-commit.ts";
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

interface CommitTerms {
  /** The user gave the message, so it replaces that of Hearth's earlier commit. */
  isChosen?: boolean;
  /** The agent has seen to the open conflicts. */
  isFixed?: boolean;
}

/**
 * Commits all of a worktree's work. Afterwards its commits since `ancestor` form one line, none of them holds a
 * withheld file, and its tracked files are exactly those of HEAD. If HEAD is Hearth's own commit, that is amended.
 */
export async function commitWork(
  site: Site,
  worktree: Worktree,
  offered: string,
  { isChosen, isFixed }: CommitTerms = {},
): Promise<Work> {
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
  const own = await readOwnCommit(checkout);
  const message = isChosen ? offered : (own?.message ?? offered);
  const [latest] = await messagesOf(checkout, "-1", `${ancestor}..HEAD`);
  if (operation === "merge") await commit(site, [message]);
  else if (own && own.written === latest) {
    if (own.message !== message || (await hasStaged(checkout)))
      await commitOwn(site, message, own.joined, "--amend", "--allow-empty");
  } else if (await hasStaged(checkout)) await commitOwn(site, message, []);

  if (await needsSquash(checkout, work)) await squash(site, ancestor, message, own);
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

async function hasStaged(checkout: Checkout): Promise<boolean> {
  return (await differences(checkout, ["--cached", "HEAD"])).length > 0;
}

async function commit(site: Site, messages: string[], ...flags: string[]): Promise<void> {
  const whole = [...new Set(messages.map((each) => each.trim()))].join("\n\n");
  const failure = "Git did not commit the work, as when a hook objects or no author is set.";
  await requireGit(site, ["commit", "--quiet", "--cleanup=whitespace", "--file=-", ...flags], failure, whole);
}

async function commitOwn(site: Site, message: string, joined: string[], ...flags: string[]): Promise<void> {
  await commit(site, [message, ...joined], ...flags);
  await recordOwnCommit(site.checkout, { message, joined });
}

export async function isMarked(checkout: Checkout, name: string): Promise<boolean> {
  const real = checkout.realOf(name);
  return lstatSync(real, { throwIfNoEntry: false })?.isFile() === true && hasMarkers(await readFile(real));
}

/** Staging a file would pass it off as resolved, so markers count in any file that has gained them. */
async function requireNoMarkers(checkout: Checkout, { changes, ancestor }: Work, isMerging: boolean): Promise<void> {
  const hasMerged = isMerging || (await checkout.text("rev-list", "--merges", "-1", `${ancestor}..HEAD`, "--")) !== "";
  const unmerged = new Set(await unmergedIn(checkout));
  const files: string[] = [];
  for (const { name, change } of changes.filter(({ name }) => hasMerged || unmerged.has(name))) {
    if (!(await isMarked(checkout, name))) continue;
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
async function squash(site: Site, ancestor: string, message: string, own: OwnCommit | undefined): Promise<void> {
  const earlier = await messagesOf(site.checkout, "--reverse", "--no-merges", `${ancestor}..HEAD`);
  const joined = earlier.flatMap((each) => (each === own?.written ? own.joined : each));
  await requireGit(site, ["reset", "--quiet", "--soft", ancestor], "The commits could not be joined.");
  if (await hasStaged(site.checkout)) await commitOwn(site, message, joined);
}
