import { dirname } from "node:path";
import { HearthError } from "../../protocol/errors.ts";
import { branchOf, checkoutOf } from "../config/files/checkout.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Session } from "../store/sessions.ts";
import { type Actor, Site } from "./site.ts";

/** The worktree that a session works in. One that has no row yet, as from an earlier release, gets one. */
export async function worktreeOf(services: OpServices, session: Session, actor: Actor): Promise<Worktree> {
  const { store } = services;
  const known = store.worktrees.at(session.cwd);
  if (known?.state === "open") return known;
  const { root, project, claimed } = checkoutOf(session.cwd);
  const [branch, base] = [branchOf(root), branchOf(project)];
  if (known || root === project || project === claimed || !branch)
    throw new HearthError("NotFound", whyNone(services, session));
  const start = await new Site(services, root, actor).checkout.text(
    "merge-base",
    "HEAD",
    base ? `refs/heads/${base}` : "HEAD",
  );
  const isHearths = dirname(root) === `${project}.worktrees` && /^hearth-[\da-f]{6}$/.test(branch);
  const place = { root, origin: project, project, branch, base: base ?? null, start, port: null, groupId: null };
  return (
    store.worktrees.at(session.cwd) ??
    store.worktrees.add({ ...place, sessionId: session.id, kind: isHearths ? "named" : "adopted", state: "open" })
  );
}

function whyNone({ store }: OpServices, { id, cwd }: Session): string {
  const short = id.slice(0, 8);
  const { state, base } = store.worktrees.of(id) ?? {};
  if (state === "landed") return `Session ${short} has landed on ${base} already, and its worktree is gone.`;
  if (state === "discarded")
    return `The worktree of session ${short} was discarded. To bring it back: hearth discard --restore ${short}`;
  return `Session ${short} works in ${cwd}, which is no worktree with a branch. Start one with: hearth --worktree`;
}
