// A sub-agent that works apart from its parent.
import { messageOf } from "../../protocol/errors.ts";
import { plural } from "../../protocol/text.ts";
import { commitWork, Obstacle } from "../worktrees/commit-work.ts";
import { type RemovalServices, removeWorktree } from "../worktrees/remove.ts";
import { type Actor, Site } from "../worktrees/site.ts";
import { listed } from "../worktrees/work.ts";

export { inNewWorktree } from "../worktrees/create.ts";

/** Commits a finished sub-agent's work, or removes its worktree if it has none. Returns what its parent must know. */
export async function handOver(
  services: RemovalServices,
  childId: string,
  message: string,
  actor: Actor,
): Promise<string> {
  const worktree = services.store.worktrees.of(childId);
  const unchanged = "It changed nothing, so its worktree was removed.";
  if (worktree?.state !== "open") return unchanged;
  const { root, branch } = worktree;
  try {
    const { changes } = await commitWork(new Site(services, root, actor), worktree, message);
    if (changes.length === 0)
      return [unchanged, ...(await removeWorktree(services, worktree, "discarded", actor))].join(" ");
    return (
      `It changed ${plural(changes.length, "file")} (${listed(changes.map(({ name }) => name))}), which you do not have ` +
      `yet. They are committed on the branch ${branch}. Merge that, or the user can run: hearth land ${childId.slice(0, 8)}`
    );
  } catch (error) {
    actor.signal.throwIfAborted();
    const output = error instanceof Obstacle ? (error.details.output ?? "") : "";
    return `Its work lies uncommitted in ${root}. ${messageOf(error)}\n${output}`.trimEnd();
  }
}
