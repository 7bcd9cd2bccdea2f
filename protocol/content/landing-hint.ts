import type { LandingStatus } from "./worktree.ts";

/** The command that a landing's `reason` may end with. */
export function landingHint(status: LandingStatus, sessionId: string): string {
  const id = sessionId.slice(0, 8);
  if (status === "empty") return ` To drop the worktree: hearth discard ${id}`;
  return status === "conflict" || status === "checkFailed" ? ` To have the agent mend it: hearth land ${id} --fix` : "";
}

/** For a client that has a button in the command's place. */
export function withoutHint(reason: string, status: LandingStatus, sessionId: string): string {
  return reason.replace(landingHint(status, sessionId), "");
}
