import { hash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { middleCut } from "../../protocol/text.ts";
import { describeChanges } from "../changes/diff.ts";
import { ToolError } from "../tool.ts";
import type { Checkout } from "./repository/checkout.ts";
import { hasMarkers } from "./repository/conflict-markers.ts";
import { fileDiffs, statLine } from "./repository/patch.ts";
import { type Entry, operationIn, workingState } from "./repository/working-state.ts";

const LONGEST_PREVIEW = 100_000;
const LARGEST_READ = 2 ** 20;
const MOST_SHOWN_NEW = 200;

export interface CommitPreview {
  text: string;
  /** Of all that will be committed, shown or not. */
  digest: string;
  /** The names that must be added first. */
  toAdd: string[];
  /** The commit concludes a merge or the like, where git commits all of the index or nothing. */
  isWhole: boolean;
}

/** What committing these names would record, or with none, the index. Throws if that must not be committed. */
export async function previewCommit(checkout: Checkout, names: string[]): Promise<CommitPreview> {
  const [{ headers, entries }, operation, head] = await Promise.all([
    workingState(checkout, ["."]),
    operationIn(checkout),
    checkout.orEmpty("HEAD"),
  ]);
  const isWhole = names.length === 0 || (operation !== undefined && operation !== "bisect");
  const isNamed = (file: string): boolean => names.some((name) => covers(name, file));
  const unstaged = entries.filter(({ name, unstaged }) => unstaged !== "." && isNamed(name));
  for (const entry of entries) if (entry.kind === "conflict") requireResolved(checkout, entry, isNamed(entry.name));
  const denied = unstaged.find(({ name }) => !checkout.admits(name));
  if (denied)
    throw new ToolError(
      `Nothing was committed: the paths cover ${checkout.shown(denied.name)}, which is denied. Name the others.`,
    );

  const staged = isWhole ? await fileDiffs(checkout, ["--cached", head], []) : [];
  const diffs = [
    ...staged.filter(({ name }) => !isNamed(name)),
    ...(names.length > 0 ? await fileDiffs(checkout, [head], names) : []),
  ];
  const created = unstaged.filter(({ kind }) => kind === "untracked");
  if (diffs.length + created.length === 0 && operation !== "merge") {
    const why = names.length > 0 ? "those paths are unchanged, ignored or missing" : "nothing is staged. Give paths";
    throw new ToolError(`Nothing to commit: ${why}.`);
  }
  const whole = [
    `Commit on ${headers.get("branch.head")}:`,
    ...diffs.map(
      (diff) =>
        `  ${diff.isWithheld ? `${checkout.shown(diff.name)} (not shown: denied or outside the folder)` : statLine(checkout, diff)}`,
    ),
    ...created.map(({ name }) => `  ${checkout.shown(name)} (new)`),
    ...diffs.filter(({ isWithheld }) => !isWithheld).map(({ text }) => text),
    ...created.slice(0, MOST_SHOWN_NEW).flatMap(({ name }) => newFileDiff(checkout, name)),
  ].join("\n");
  const stamps = created.map(({ name }) => lstatSync(checkout.realOf(name)).mtimeMs);
  const digest = hash("sha256", JSON.stringify([head, whole, diffs, stamps]));
  const toAdd = names.filter((name) => (isWhole ? unstaged : created).some((entry) => covers(name, entry.name)));
  return { text: middleCut(whole, LONGEST_PREVIEW), digest, toAdd, isWhole };
}

function covers(name: string, file: string): boolean {
  return name === "." || `${file}/`.startsWith(`${name}/`);
}

function requireResolved(checkout: Checkout, { name }: Entry, isNamed: boolean): void {
  const real = checkout.realOf(name);
  const isMarked = lstatSync(real, { throwIfNoEntry: false })?.isFile() && hasMarkers(readFileSync(real));
  if (isNamed && !isMarked) return;
  const wayOut = isMarked ? "See git-conflicts" : "If it is resolved, give it in paths";
  throw new ToolError(`Nothing was committed: ${checkout.shown(name)} is still in conflict. ${wayOut}.`);
}

function newFileDiff(checkout: Checkout, name: string): string[] {
  const real = checkout.realOf(name);
  const stats = lstatSync(real);
  if (!stats.isFile() || stats.size > LARGEST_READ) return [];
  const place = checkout.host.folder.placeOf(real);
  return [describeChanges([{ place, before: null, after: readFileSync(real) }]).diff.trimEnd()];
}
