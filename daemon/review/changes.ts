// Where a session's changes come from: its worktree, the journal, or the commits that it landed.
import { existsSync, lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import type { ChangedFile } from "../../protocol/content/goal.ts";
import type { Review } from "../../protocol/content/review.ts";
import { HearthError } from "../../protocol/errors.ts";
import { readWhole } from "../../tools/changes/overlay.ts";
import type { FileChange } from "../../tools/file-change.ts";
import { Folder, realPathOf, slashed } from "../../tools/folder.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Session } from "../store/sessions.ts";
import { changeOf, changesByFile, contentBefore, gapsIn, standingHere } from "../undo/plan.ts";
import { type Actor, Site } from "../worktrees/site.ts";
import { type Difference, differences, leftOut, workIn } from "../worktrees/work.ts";
import { StoredFiles } from "./stored-files.ts";

const MOST_GAPS_NAMED = 3;
const LARGEST_SHOWN = 8 * 2 ** 20;

export interface Change extends ChangedFile {
  real: string;
  note?: string;
  /** Absent if the file has no content to compare, as a link has not. */
  load?(): Promise<FileChange>;
}

export interface Changes extends Pick<Review, "source" | "base" | "notes"> {
  files: Change[];
}

/** Reads no content until it is asked for. */
export async function changesOf(services: OpServices, session: Session, actor: Actor): Promise<Changes> {
  const { store } = services;
  const worktree = store.worktrees.at(session.cwd);
  if (worktree) {
    if (!existsSync(worktree.root))
      throw new HearthError(
        "NotFound",
        `${worktree.root} is gone. \`hearth discard ${session.id.slice(0, 8)}\` keeps its commits.`,
      );
    const site = new Site(services, worktree.root, actor);
    const { ancestor, changes, withheld } = await workIn(site, worktree);
    const old = storedIn(site, ancestor, changes, "added");
    return {
      source: "worktree",
      base: worktree.base ?? undefined,
      files: changes.map((each) => inGit(site, session.cwd, each, old)),
      notes: leftOut("Not shown, and never committed", withheld),
    };
  }
  const own = inJournal(services, session);
  const { from, commit } = store.events.ofType(session.id, "landing.ended").findLast(({ commit }) => commit) ?? {};
  const { root, claimed } = checkoutOf(session.cwd);
  if (own.files.length > 0 || !from || !commit || !claimed) return own;
  const files = await betweenCommits(new Site(services, root, actor), session.cwd, from, commit);
  return { source: "landed", base: store.worktrees.of(session.id)?.base ?? undefined, files, notes: [] };
}

export async function betweenCommits(site: Site, cwd: string, from: string, to: string): Promise<Change[]> {
  const all = await differences(site.checkout, [from, to]);
  const [old, now] = [storedIn(site, from, all, "added"), storedIn(site, to, all, "deleted")];
  return all.map((each) => {
    const change = inGit(site, cwd, each, old, now);
    return site.isDenied(each.name) ? { ...change, load: undefined, note: "It is denied, and so not shown." } : change;
  });
}

function storedIn(site: Site, commit: string, all: Difference[], absent: Difference["change"]): StoredFiles {
  const names = all.flatMap(({ name, change }) => (change === absent || site.isDenied(name) ? [] : name));
  return new StoredFiles(site.checkout, commit, names);
}

/** Without `to`, against the working file. */
function inGit(
  { checkout }: Site,
  cwd: string,
  { name, change, modes }: Difference,
  from: StoredFiles,
  to?: StoredFiles,
): Change {
  const real = checkout.realOf(name);
  const file = { real, change, path: slashed(relative(realPathOf(cwd), real)) };
  const stats = to || change === "deleted" ? undefined : lstatSync(real, { throwIfNoEntry: false });
  if (stats?.isFile() === false || [modes?.before, modes?.after].some((mode) => /^1[26]/.test(mode ?? "")))
    return { ...file, note: "It is a link or a submodule." };
  if (stats && stats.size > LARGEST_SHOWN) return { ...file, note: "It is too large to show." };
  const isModeNew = change === "changed" && modes && modes.before !== modes.after;
  return {
    ...file,
    note: isModeNew ? `It is ${modes.after === "100755" ? "now" : "no longer"} executable.` : undefined,
    load: async () => ({
      place: { real, shown: file.path, inside: true },
      before: change === "added" ? null : await from.read(name),
      after: change === "deleted" ? null : await (to ? to.read(name) : readFile(real)),
      mode: modes?.before === "100755" ? 0o755 : undefined,
    }),
  };
}

function inJournal({ store }: OpServices, session: Session): Changes {
  const folder = new Folder(session.cwd, undefined);
  const sets = standingHere(store, session.id);
  const files = [...changesByFile(store.journal, sets)].flatMap(([real, changes]): Change[] => {
    const [first, last] = [changes[0]?.before, changes.at(-1)?.after];
    if (first === last) return [];
    const place = folder.placeOf(real);
    const load = async (): Promise<FileChange> => {
      const after = readWhole(place);
      const mode = changes[0]?.mode ?? undefined;
      return { place, before: await contentBefore(store.journal, after, changes), after, mode };
    };
    return [{ real, path: place.shown, change: changeOf(first, last), load }];
  });
  const notes = gapsIn(sets).slice(-MOST_GAPS_NAMED);
  return { source: "journal", files: files.sort((left, right) => (left.path < right.path ? -1 : 1)), notes };
}
