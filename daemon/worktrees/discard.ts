import { existsSync, lstatSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { placeFor } from "../../tools/git/worktree-add.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Session } from "../store/sessions.ts";
import { checkOut, counterpart, oneAtATime, requireNotReadOnly } from "./create.ts";
import { worktreeOf } from "./find.ts";
import { messagesOf, parseOwnCommit, recordOwnCommit } from "./own-commit.ts";
import { freePort } from "./port.ts";
import { homeOf, keptFolder, keptRef, move, type RemovalServices, removeWorktree, whyItStays } from "./remove.ts";
import { setUp } from "./set-up.ts";
import { type Actor, Site } from "./site.ts";

/** The ids of the worktrees that are being discarded or restored. */
const changing = new Set<number>();

export function isChanging({ id }: Worktree): boolean {
  return changing.has(id);
}

async function alone<Outcome>(
  { store }: RemovalServices,
  worktree: Worktree,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  const landing = store.landings.underWay().find(({ worktreeId }) => worktreeId === worktree.id);
  if (landing)
    throw new HearthError(
      "Busy",
      `${worktree.branch} is landing. Wait, or run \`hearth cancel ${landing.sessionId.slice(0, 8)}\`.`,
    );
  if (isChanging(worktree)) throw new HearthError("Busy", `${worktree.branch} is being discarded or restored already.`);
  changing.add(worktree.id);
  try {
    return await work();
  } finally {
    changing.delete(worktree.id);
  }
}

export async function discard(
  services: RemovalServices,
  session: Session,
  actor: Actor,
): Promise<Result<"worktree/discard">> {
  requireNotReadOnly(actor, "discarding");
  const worktree = await worktreeOf(services, session, actor);
  return alone(services, worktree, async () => {
    const why = await whyItStays(services, worktree, actor);
    if (why && worktree.kind === "adopted") services.store.worktrees.delete(worktree.id);
    if (why) throw new HearthError("Conflict", `${worktree.root} stays, since ${why}. Use git worktree remove.`);
    const notes = await removeWorktree(services, worktree, "discarded", actor);
    return { branch: worktree.branch, ref: keptRef(worktree), notes };
  });
}

export async function restore(
  services: RemovalServices,
  session: Session,
  actor: Actor,
): Promise<Result<"worktree/restore">> {
  const { store, log } = services;
  requireNotReadOnly(actor, "restoring");
  const gone = store.worktrees.of(session.id);
  if (gone?.state !== "discarded" || gone.removal)
    throw new HearthError("NotFound", `Session ${session.id.slice(0, 8)} has no discarded worktree.`);
  return alone(services, gone, async () => {
    const home = new Site(services, homeOf(gone), actor);
    const kept = await home.checkout.commit(keptRef(gone));
    const worktree = await oneAtATime(async () => {
      const place = await placeFor(home.checkout, { stem: gone.branch });
      const again: Worktree = { ...gone, ...place, port: await freePort(store.worktrees.ports()), state: "open" };
      await checkOut(home, again, kept);
      return again;
    });
    const cwd = counterpart(session.cwd, homeOf(gone), worktree.root);
    const { checkout } = new Site(services, worktree.root, actor);
    const own = parseOwnCommit((await messagesOf(checkout, "-1", kept))[0]?.split("\n")[2] ?? "");
    await checkout.text("reset", "--quiet", `${kept}^`);
    if (own) await recordOwnCommit(checkout, own);
    await store.whenWritable();
    log.appendWith(() => store.worktrees.save(worktree), session.id, actor.caller.name, {
      type: "session.updated",
      cwd,
    });
    await bringBack(keptFolder(gone), worktree.root);
    const site = new Site(services, worktree.root, actor);
    const notes = await setUp(site, homeOf(gone), cwd).catch((error: unknown) => [messageOf(error)]);
    return { cwd, branch: worktree.branch, notes };
  });
}

async function bringBack(folder: string, root: string): Promise<void> {
  if (!existsSync(folder)) return;
  for (const name of await readdir(folder)) {
    const [from, to] = [join(folder, name), join(root, name)];
    await (lstatSync(from).isDirectory() && existsSync(to) ? bringBack(from, to) : move(from, to));
  }
  await rm(folder, { recursive: true, force: true });
}
