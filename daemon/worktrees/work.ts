// What counts as a worktree's work: all that differs from where it left its base, but for what must never be committed.
import type { ChangedFile } from "../../protocol/content/goal.ts";
import { isProvided, readProvided } from "../../tools/git/provided.ts";
import type { Checkout } from "../../tools/git/repository/checkout.ts";
import { PLAIN_DIFF } from "../../tools/git/repository/read-git.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Site } from "./site.ts";

export interface Difference {
  name: string;
  change: ChangedFile["change"];
  /** Git's modes, such as 100755 for an executable. An untracked file has none. */
  modes?: { before: string; after: string };
}

export interface Withheld extends Difference {
  why: "denied" | "provided" | "a repository of its own";
}

export interface Work {
  /** The commit that the work is measured from. */
  ancestor: string;
  changes: Difference[];
  withheld: Withheld[];
  whyWithheld(name: string): Withheld["why"] | undefined;
}

export async function workIn(site: Site, worktree: Worktree): Promise<Work> {
  const { checkout } = site;
  const ancestor = await ancestorOf(checkout, worktree);
  const [tracked, untracked, provided] = await Promise.all([
    differences(checkout, [ancestor]),
    untrackedIn(checkout),
    readProvided(checkout),
  ]);
  const whyWithheld: Work["whyWithheld"] = (name) => {
    if (isProvided(provided, name)) return "provided";
    if (name.endsWith("/")) return "a repository of its own";
    return site.isDenied(name) ? "denied" : undefined;
  };
  const all = new Map(tracked.map((each) => [each.name, each]));
  // A file that was only taken out of the index is both deleted and untracked.
  for (const name of untracked) all.set(name, { name, change: all.has(name) ? "changed" : "added" });
  const work: Work = { ancestor, changes: [], withheld: [], whyWithheld };
  for (const each of [...all.values()].sort((left, right) => (left.name < right.name ? -1 : 1))) {
    const why = whyWithheld(each.name);
    if (why) work.withheld.push({ ...each, why });
    else work.changes.push(each);
  }
  return work;
}

/** Commits that the base had at the start and has since dropped, as by an amend, are no part of the work. */
async function ancestorOf(checkout: Checkout, { base, start }: Worktree): Promise<string> {
  const [tip, merging] = await Promise.all([
    base ? checkout.findCommit(`refs/heads/${base}`) : undefined,
    checkout.findCommit("MERGE_HEAD"),
  ]);
  const candidates = merging && tip ? [tip, "HEAD", merging] : ["HEAD", start, ...(tip ? [tip] : [])];
  return (await checkout.find("merge-base", ...candidates)) ?? start;
}

/** Between two commits, or between one and the working files. */
export async function differences(checkout: Checkout, commits: string[]): Promise<Difference[]> {
  const records = await checkout.records("diff", ...PLAIN_DIFF, "--raw", "-z", "--no-renames", ...commits, "--");
  return records.flatMap((name, index) => {
    if (index % 2 === 0) return [];
    const [before = "", after = "", , , letter] = (records[index - 1] ?? "").slice(1).split(" ");
    const change = letter === "A" ? "added" : letter === "D" ? "deleted" : "changed";
    return { name, change, modes: { before, after } };
  });
}

/** File by file. A name that ends in a slash is a nested repository. */
export function untrackedIn(checkout: Checkout): Promise<string[]> {
  return checkout.records("ls-files", "-z", "--others", "--exclude-standard");
}

export async function unmergedIn(checkout: Checkout): Promise<string[]> {
  const records = await checkout.records("ls-files", "-z", "--unmerged");
  return [...new Set(records.map((record) => record.slice(record.indexOf("\t") + 1)))];
}

/** A folder that a pattern ignores as a whole is one name, which ends in a slash. */
export async function ignoredIn(checkout: Checkout): Promise<string[]> {
  const options = ["-z", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all", "--no-renames"];
  const records = await checkout.records("status", "--porcelain", ...options);
  return records.filter((record) => record.startsWith("!! ")).map((record) => record.slice("!! ".length));
}

/** For `--pathspec-from-file=- --pathspec-file-nul`: everything but these. */
export function allBut(names: { name: string }[]): string {
  return [".", ...names.map(({ name }) => `:(exclude,literal)${name}`)].join("\0");
}

const MOST_NAMED = 10;

export function listed(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** A sentence that names the withheld files which the user may miss, if there are any. */
export function leftOut(opening: string, withheld: Withheld[]): string[] {
  const named = withheld.filter(({ why }) => why !== "provided").map(({ name, why }) => `${name} (${why})`);
  return named.length > 0 ? [`${opening}: ${listed(named)}.`] : [];
}
