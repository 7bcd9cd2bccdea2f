// Removing a worktree loses nothing: its work goes under a ref, and the files that no commit may hold are set aside.

import { existsSync } from "node:fs";
import { copyFile, cp, mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import { contains } from "../../tools/folder.ts";
import { readProvided } from "../../tools/git/provided.ts";
import { Checkout } from "../../tools/git/repository/checkout.ts";
import { worktreesOf } from "../../tools/git/worktrees.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Shells } from "../processes/shells.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Store } from "../store/store.ts";
import { counterpart } from "./create.ts";
import { type OwnCommit, readOwnCommit } from "./own-commit.ts";
import { versionAt } from "./set-up.ts";
import { type Actor, Site } from "./site.ts";
import { allBut, ignoredIn, listed, untrackedIn, workIn } from "./work.ts";

export type RemovalServices = OpServices & { shells: Shells };

const AUTHOR = {
  GIT_AUTHOR_NAME: "Hearth",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "Hearth",
  GIT_COMMITTER_EMAIL: "",
};

/** Holds one commit of the worktree's files, whose parent is its last real commit. Its body is the record of Hearth's own commit. */
export function keptRef({ sessionId }: Worktree): string {
  return `refs/hearth/kept/${sessionId}`;
}

export function keptFolder({ project, sessionId }: Worktree): string {
  return join(checkoutOf(project).claimed ?? project, "hearth-kept", String(sessionId));
}

/** The checkout that a worktree came from, or the main one if that was a worktree which has gone since. */
export function homeOf({ origin, project }: Worktree): string {
  return existsSync(origin) ? origin : project;
}

export function sessionsIn({ sessions }: Store, { root }: Worktree): ReturnType<Store["sessions"]["places"]> {
  return sessions.places().filter(({ cwd }) => contains(root, cwd));
}

export function requireAllIdle(store: Store, worktree: Worktree): void {
  const id = sessionsIn(store, worktree)
    .find(({ turnId }) => turnId)
    ?.id.slice(0, 8);
  if (id)
    throw new HearthError(
      "Busy",
      `Session ${id} is in a turn in ${worktree.root}. Wait, or run \`hearth cancel ${id}\`.`,
    );
}

/** Why Hearth leaves this worktree where it is, if it does. */
export async function whyItStays(services: OpServices, worktree: Worktree, actor: Actor): Promise<string | undefined> {
  if (worktree.kind === "adopted") return "Hearth did not make it";
  const { checkout } = new Site(services, homeOf(worktree), actor);
  if ((await worktreesOf(checkout)).find(({ root }) => root === worktree.root)?.isLocked) return "it is locked";
  if (!existsSync(worktree.root)) return undefined;
  const own = await new Checkout(checkout.host, worktree.root).gitFolder();
  return existsSync(join(own, "modules")) ? "its submodules may hold commits that are nowhere else" : undefined;
}

/** Removes a worktree and its branch, and sends its sessions back to where it came from. Returns notes for the user. */
export async function removeWorktree(
  services: RemovalServices,
  worktree: Worktree,
  cause: "landed" | "discarded",
  actor: Actor,
): Promise<string[]> {
  const { store, log, shells } = services;
  const inhabitants = () => sessionsIn(store, worktree);
  const turnsBegun = () =>
    inhabitants()
      .map(({ id }) => store.events.ofType(id, "turn.started").length)
      .join();
  requireAllIdle(store, worktree);
  const before = turnsBegun();
  await Promise.all(inhabitants().map(({ id }) => shells.end(id)));
  const { files, notes } = await keepWork(services, worktree, cause, actor);

  await store.whenWritable();
  if (turnsBegun() !== before) throw new HearthError("Busy", "A turn began meanwhile, so the worktree stays.");
  const removed: Worktree = { ...worktree, state: cause, removal: { files, folder: keptFolder(worktree) } };
  const moves = inhabitants().flatMap(({ id, cwd }): [string, EventBody][] => [
    [id, { type: "worktree.removed", cause, branch: worktree.branch }],
    [id, { type: "session.updated", cwd: counterpart(cwd, worktree.root, homeOf(worktree)) }],
  ]);
  log.appendAcross(() => store.worktrees.save(removed), actor.caller.name, moves);
  return [...notes, ...(await finishRemoval(services, removed, actor))];
}

/** Puts the work under its ref, unless all of it has landed. Returns the files that the ref does not hold. */
async function keepWork(
  services: OpServices,
  worktree: Worktree,
  cause: "landed" | "discarded",
  actor: Actor,
): Promise<{ files: string[]; notes: string[] }> {
  const ref = keptRef(worktree);
  const keep = async ({ host, base }: Checkout, tree: string, parent: string, own?: OwnCommit): Promise<void> => {
    const signed = new Checkout(host, base, AUTHOR);
    const message = `Files of ${worktree.branch}\n${own ? `\n${JSON.stringify(own)}\n` : ""}`;
    const commit = (await signed.bytes(["commit-tree", "-p", parent, tree], message)).toString().trim();
    await signed.text("update-ref", "--create-reflog", ref, commit);
  };
  if (!existsSync(worktree.root)) {
    const { checkout } = new Site(services, homeOf(worktree), actor);
    const tip = await checkout.findCommit(`refs/heads/${worktree.branch}`);
    if (tip && cause === "discarded") await keep(checkout, `${tip}^{tree}`, tip);
    return { files: [], notes: [] };
  }

  const site = new Site(services, worktree.root, actor);
  const { checkout } = site;
  const { withheld } = await workIn(site, worktree);
  const untracked = await untrackedIn(checkout);
  const tree = await treeOfFiles(
    site,
    withheld.filter(({ name, change }) => change !== "added" || untracked.includes(name)),
  );
  const hasLeftovers = tree !== (await checkout.text("rev-parse", "HEAD^{tree}"));
  if (cause === "discarded" || hasLeftovers) await keep(checkout, tree, "HEAD", await readOwnCommit(checkout));

  const provided = await readProvided(checkout);
  const loose = (await ignoredIn(checkout)).filter((name) => !name.endsWith("/"));
  const files = [...new Set([...withheld.map(({ name }) => name), ...loose])].filter((name) => {
    const real = checkout.realOf(name);
    return existsSync(real) && (!Object.hasOwn(provided, name) || provided[name] !== versionAt(real));
  });
  const notes = [
    cause === "landed" && hasLeftovers && `Files that appeared after the commit are kept in ${ref}.`,
    files.length > 0 && `Set aside in ${keptFolder(worktree)}: ${listed(files)}.`,
  ];
  return { files, notes: notes.filter((note) => note !== false) };
}

/** The working files as a tree, by way of a copy of the index. */
async function treeOfFiles({ host, checkout, root }: Site, leftOut: { name: string }[]): Promise<string> {
  const index = join(await checkout.gitFolder(), "index");
  const copy = `${index}.hearth`;
  await rm(`${copy}.lock`, { force: true });
  await copyFile(index, copy);
  const scratch = new Checkout(host, root, { GIT_INDEX_FILE: copy });
  await scratch.bytes(["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], allBut(leftOut));
  return scratch.text("write-tree");
}

/** The part of a removal that changes the disk. After a crash it is done again from its start. */
export async function finishRemoval(services: OpServices, worktree: Worktree, actor: Actor): Promise<string[]> {
  const { root, branch, removal, state } = worktree;
  if (!removal) return [];
  const notes: string[] = [];
  try {
    for (const name of removal.files) await move(join(root, name), join(removal.folder, name));
    const { checkout } = new Site(services, homeOf(worktree), actor);
    await rm(root, { recursive: true, force: true, maxRetries: 3 });
    const all = await worktreesOf(checkout);
    if (all.some((each) => each.root === root)) await checkout.text("worktree", "remove", "--force", root);
    const tip = await checkout.findCommit(`refs/heads/${branch}`);
    const holder = state === "landed" ? `refs/heads/${worktree.base}` : keptRef(worktree);
    const isHeld = tip && (await checkout.find("merge-base", "--is-ancestor", tip, holder)) !== undefined;
    if (isHeld) await checkout.text("branch", "--quiet", "--delete", "--force", branch);
    else if (tip) notes.push(`The branch ${branch} stays, since it has commits that are nowhere else.`);
  } catch (error) {
    notes.push(`Remove ${basename(root)} in ${dirname(root)} yourself, since Hearth could not: ${messageOf(error)}`);
  }
  services.store.worktrees.save({ ...worktree, removal: null });
  return notes;
}

/** Does nothing if the file is no longer there. */
export async function move(from: string, to: string): Promise<void> {
  if (!existsSync(from)) return;
  await mkdir(dirname(to), { recursive: true });
  // The two may lie on different disks.
  await rename(from, to).catch(() => cp(from, to, { recursive: true, verbatimSymlinks: true }));
}
