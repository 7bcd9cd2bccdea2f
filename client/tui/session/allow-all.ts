// What an answer of "all" covers.
import type { SessionView } from "../../core/view/view.ts";

const NEVER_ASKS = /^(read_file|list_dir|glob|grep|map|spawn_agents?)$/;

/** The ids of the open calls that are not plain reads, and of the one that asks. */
export function callsThatMayAsk({ calls }: SessionView, asking: string): string[] {
  return [...calls].filter(([id, { tool }]) => id === asking || !NEVER_ASKS.test(tool)).map(([id]) => id);
}

/** The ids of the approval that is being asked, and of the sub-agents' approvals that may be allowed with it. */
export function subAgentRequests({ questions }: SessionView, asking: string): string[] {
  const plain = [...questions].filter(
    ([, { request }]) => request.childSessionId && !request.question && !request.warning,
  );
  return [...new Set([asking, ...plain.map(([id]) => id)])];
}
