import { ToolError } from "../../tools/tool.ts";
import type { FollowUp, Task } from "../agent/tools/agent-tool.ts";
import type { Turn } from "../log/turn.ts";
import type { Store } from "../store/store.ts";

/** A task, with the session that it goes on in if it follows an earlier one. */
export type Assignment = Task & { earlierId?: string };

/** Finds the sub-agent among this session's own. It keeps the definition that it began with. */
export function assign(store: Store, { sessionId }: Turn, task: Task | FollowUp): Assignment {
  if ("agent" in task) return task;
  const { subAgentId, ...rest } = task;
  const name = subAgentId.slice(0, 8);
  // A fork has the events of its original's sub-agents, and a sub-agent may have been deleted.
  const child = store.sessions.withDescendants(sessionId).includes(subAgentId) && store.sessions.get(subAgentId);
  if (!child) throw new ToolError(`This session no longer has the sub-agent ${name}. Spawn a new one.`);
  const { agent } = child.profile;
  if (!agent) throw new ToolError(`Sub-agent ${name} has no definition here, so it cannot go on. Spawn a new one.`);
  return { ...rest, agent, earlierId: child.id };
}

/** Refuses a follow-up that its sub-agent cannot take now. `all` are the tasks of the same call. */
export function requireFree(store: Store, task: Assignment, all: Assignment[]): void {
  const { earlierId, hasWorktree } = task;
  if (!earlierId) return;
  const name = `Sub-agent ${earlierId.slice(0, 8)}`;
  if (all.some((other) => other !== task && other.earlierId === earlierId))
    throw new ToolError(`${name} takes one task at a time. Join the prompts into one.`);
  if (store.sessions.get(earlierId).turnId || store.prompts.queued(earlierId).length > 0)
    throw new ToolError(`${name} is busy with somebody else's prompt. Try later, or spawn a new one.`);
  // Only a call that says so has passed the gate for a commit.
  if (!hasWorktree && store.worktrees.of(earlierId)?.state === "open")
    throw new ToolError(`${name} works in a worktree of its own, so its task needs worktree: true.`);
}
