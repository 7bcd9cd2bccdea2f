import type { Delta, EventOf, SessionEvent } from "../../protocol/events/events.ts";
import type { Params } from "../../protocol/methods/methods.ts";
import { type ApprovalHandler, ApprovalQueue } from "./approval-queue.ts";
import type { Client } from "./client.ts";
import { pauseLifter } from "./paused-turn.ts";

export type LandingResult = EventOf<"landing.ended">;

export interface LandOptions extends Omit<Params<"worktree/land">, "sessionId"> {
  /** Gets the session's events from the landing's first to its last, with those of any turn that fixes it. */
  onEvent?(event: SessionEvent): void;
  onDelta?(delta: Delta): void;
  /** For the approvals of a turn that fixes it. */
  onApproval?: ApprovalHandler;
  /** Cancels the landing. The result then has the status `cancelled`, unless the base had moved already. */
  signal?: AbortSignal;
}

/** Lands a session's worktree, and follows that to its end, across daemon restarts. */
export async function land(client: Client, sessionId: string, options: LandOptions): Promise<LandingResult> {
  const { onEvent, onDelta, onApproval, signal, ...request } = options;
  signal?.throwIfAborted();
  const { landingId, after } = await client.call("worktree/land", { ...request, sessionId });

  let finish: (result: LandingResult) => void = () => {};
  let fail: (error: unknown) => void = () => {};
  const ended = new Promise<LandingResult>((resolve, reject) => {
    [finish, fail] = [resolve, reject];
  });
  ended.catch(() => {});

  const approvals = onApproval && new ApprovalQueue(client, onApproval, fail);
  const liftPauses = pauseLifter(client, fail);
  let isOver = false;
  const take = (event: SessionEvent): void => {
    if (isOver) return;
    approvals?.take(event);
    onEvent?.(event);
    liftPauses(event);
    if (event.type !== "landing.ended" || event.landingId !== landingId) return;
    isOver = true;
    finish(event);
  };
  // Once the landing is over, a cancel would hit whatever the session does next.
  const cancel = (): void => void (isOver || client.call("session/cancel", { sessionId }).catch(fail));

  const stop = await client.watch(sessionId, {
    after,
    resume: true,
    insist: true,
    onEvent: take,
    onDelta: (delta) => isOver || onDelta?.(delta),
    onError: fail,
  });
  try {
    await approvals?.start(sessionId);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    return await ended;
  } finally {
    signal?.removeEventListener("abort", cancel);
    approvals?.close();
    stop();
  }
}
