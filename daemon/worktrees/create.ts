import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isSwitchedOn } from "../../protocol/environment.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { siteOf } from "../../tools/git/repository/read-git.ts";
import { discardWorktree, placeFor } from "../../tools/git/worktree-add.ts";
import { ToolError } from "../../tools/tool.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import { OpRunner, type OpServices } from "../ops/runner.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import { stemOf } from "./names.ts";
import { freePort } from "./port.ts";
import { setUp } from "./set-up.ts";
import { type Actor, asRefusal, Site, useOf } from "./site.ts";

export type Made = NonNullable<Result<"session/create">["worktree"]>;

export interface WorktreeOrder {
  cwd: string;
  /** The branch, exactly. */
  name?: string;
  task?: string;
  groupId?: string;
}

/** The one that is being added now. Names and ports are chosen one at a time, and git dislikes two at once. */
let adding: Promise<unknown> = Promise.resolve();

export function oneAtATime<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
  const outcome = adding.then(work);
  adding = outcome.catch(() => {});
  return outcome;
}

export function requireNotReadOnly({ caller }: Pick<Actor, "caller">, deed: string): void {
  if (isSwitchedOn(caller.env.HEARTH_READ_ONLY))
    throw new HearthError("Forbidden", `HEARTH_READ_ONLY is set, and ${deed} is not read-only.`);
}

/**
 * Makes a worktree that is set up, and a session in it. If any step fails, the worktree and its branch go.
 * `createSession` must call `claim` in the transaction that creates the session.
 */
export async function inNewWorktree(
  services: OpServices,
  order: WorktreeOrder,
  actor: Actor,
  createSession: (cwd: string, claim: (sessionId: string) => void) => void | Promise<void>,
): Promise<Made> {
  const { store } = services;
  requireNotReadOnly(actor, "making a worktree");
  const { root: origin, project } = checkoutOf(order.cwd);
  const add = async (): Promise<Worktree> => {
    const site = new Site(services, origin, actor);
    const stem = order.task === undefined ? undefined : stemOf(order.task);
    const [start, base = null] = [await site.checkout.commit("HEAD"), await site.checkout.branch()];
    const place = await placeFor(site.checkout, { name: order.name, stem });
    const kind = order.name || order.task !== undefined ? "named" : "task";
    const port = await freePort(store.worktrees.ports());
    const row = { ...place, origin, project, base, start, port, groupId: order.groupId ?? null };
    const worktree = store.worktrees.add({ ...row, sessionId: null, kind, state: "preparing" });
    await checkOut(site, worktree, start).catch((error: unknown) => {
      store.worktrees.delete(worktree.id);
      throw error;
    });
    return worktree;
  };
  const worktree = await oneAtATime(add).catch(asRefusal);

  try {
    const cwd = counterpart(order.cwd, origin, worktree.root);
    const notes = await setUp(new Site(services, worktree.root, actor), origin, cwd);
    await createSession(cwd, (sessionId) => store.worktrees.save({ ...worktree, sessionId, state: "open" }));
    return { cwd, branch: worktree.branch, notes: [beginning(worktree), ...notes] };
  } catch (error) {
    const [left = "So no worktree or session was made."] = await abandon(services, worktree, actor);
    if (error instanceof HearthError) throw error;
    throw new HearthError("Conflict", `${messageOf(error)}\n${left}`);
  }
}

/** Runs `git worktree add` as the user would. */
export async function checkOut(
  { services, root: cwd, actor }: Site,
  { root, branch }: Worktree,
  from: string,
): Promise<void> {
  mkdirSync(dirname(root), { recursive: true });
  const use = useOf(services, cwd, actor, [dirname(root), checkoutOf(cwd).claimed ?? cwd]);
  // A model's request for a worktree has passed the gate by now.
  const runner = new OpRunner(services, { ...use, caller: { ...use.caller, role: "user" } });
  const [result] = await runner.run([{ tool: "git_worktree_add", input: { branch, from } }], undefined);
  if (!result?.ok) throw new ToolError(`No worktree was made. ${result?.text}`);
}

/** Takes back a worktree that no session has had. Returns a sentence if something stays. */
export async function abandon(services: OpServices, worktree: Worktree, actor: Actor): Promise<string[]> {
  const { origin, root, branch, id } = worktree;
  const { host } = services.workspaces.open(useOf(services, origin, actor));
  const left = await discardWorktree(siteOf(host, origin), root, branch);
  services.store.worktrees.delete(id);
  return left;
}

/** The same folder in another checkout, or that checkout's top if it has none such. */
export function counterpart(folder: string, from: string, to: string): string {
  const same = join(to, relative(from, folder));
  return existsSync(same) ? same : to;
}

function beginning({ branch, base, start, port }: Worktree): string {
  const from = `Its branch ${branch} starts from ${base ?? start.slice(0, 8)}, without uncommitted changes.`;
  return port ? `${from} Its PORT is ${port}.` : from;
}

/**
 * Gives the branch of a worktree that began with no task the name of its first prompt. A failure keeps the old one,
 * and so does a watch that knows the branch by it.
 */
export function nameAfter(services: OpServices, worktree: Worktree, task: string, actor: Actor): Promise<void> {
  return oneAtATime(async () => {
    let { branch } = worktree;
    try {
      const isWatched = services.store.watches
        .onForges()
        .some(({ terms: { on } }) => Object.values(on).includes(branch));
      const stem = isWatched ? undefined : stemOf(task);
      const { checkout } = new Site(services, worktree.root, actor);
      const better = stem && (await placeFor(checkout, { stem })).branch;
      if (better) branch = await checkout.text("branch", "--move", branch, better).then(() => better);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
    }
    services.store.worktrees.save({ ...worktree, branch, kind: "named" });
  });
}
