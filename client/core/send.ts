import type { Delta, SessionEvent } from "../../protocol/events/events.ts";
import type { Params } from "../../protocol/methods/methods.ts";
import { type ApprovalHandler, ApprovalQueue } from "./approval-queue.ts";
import type { Client } from "./client.ts";
import { liftPause, pauseLifter } from "./paused-turn.ts";
import { type TurnResult, turnResult } from "./turn-result.ts";
import { applyEvent, createView } from "./view/reducer.ts";

export interface SendOptions extends Omit<Params<"session/prompt">, "sessionId" | "text"> {
  /** Gets this prompt's events and its turn's, and not those of turns ahead of it in the queue. */
  onEvent?(event: SessionEvent): void;
  onDelta?(delta: Delta): void;
  /** With a handler, `unattended` defaults to `wait`. */
  onApproval?: ApprovalHandler;
  /** Cancels the turn. The result then has the status `cancelled`. */
  signal?: AbortSignal;
}

/**
 * Sends a prompt and follows it to the end of its turn, across daemon restarts. Rejects with a `PausedError` if that
 * turn, or one ahead of it, needs another client to go on.
 */
export async function send(client: Client, sessionId: string, text: string, options: SendOptions): Promise<TurnResult> {
  const { onEvent, onDelta, onApproval, signal, ...prompt } = options;
  signal?.throwIfAborted();
  const key = prompt.id ?? `${Date.now()}-${Math.random()}`;
  const before = await client.call("session/get", { sessionId });

  let finish: (result: TurnResult) => void = () => {};
  let fail: (error: unknown) => void = () => {};
  const ended = new Promise<TurnResult>((resolve, reject) => {
    [finish, fail] = [resolve, reject];
  });
  ended.catch(() => {});

  const approvals = onApproval && new ApprovalQueue(client, onApproval, fail);
  const liftPauses = pauseLifter(client, fail);
  let isLive = false;
  const view = createView();
  const own: { promptId?: string; turnId?: string; isRead?: boolean; isRunning?: boolean } = {};
  const take = (event: SessionEvent): void => {
    approvals?.take(event);
    const isOwnPrompt = event.type === "prompt.queued" && event.key === key;
    if (isOwnPrompt)
      Object.assign(own, {
        promptId: event.promptId,
        turnId: event.turnId,
        isRunning: event.turnId !== event.promptId,
      });
    // A steering prompt that its turn never read becomes a turn of its own.
    if (event.type === "turn.started" && event.turnId === own.promptId)
      Object.assign(own, { turnId: event.turnId, isRunning: true });
    if (event.type === "user.message" && event.promptId === own.promptId) own.isRead = true;
    const isOwnEnd =
      event.type === "turn.ended" && (event.turnId === own.promptId || (event.turnId === own.turnId && own.isRead));
    if (own.isRunning || isOwnPrompt || isOwnEnd) onEvent?.(event);
    if (own.isRunning) applyEvent(view, event);
    if (event.type === "turn.ended" && event.turnId === own.turnId) own.isRunning = false;
    if (isLive) liftPauses(event);
    if (isOwnEnd) finish(turnResult(view, event));
  };
  const cancel = (): void => {
    client.call("session/cancel", { sessionId, turnId: own.isRead ? own.turnId : own.promptId }).catch(fail);
  };

  const stop = await client.watch(sessionId, {
    // A key from the caller may have been used before, and its turn may be over.
    after: prompt.id ? 0 : before.seq,
    resume: true,
    insist: true,
    onEvent: take,
    onDelta: (delta) => own.isRunning && onDelta?.(delta),
    onError: fail,
  });
  isLive = true;
  try {
    await approvals?.start(sessionId);
    const unattended = prompt.unattended ?? (onApproval && "wait");
    const { turnId } = await client.call("session/prompt", { ...prompt, sessionId, text, id: key, unattended });
    own.promptId ??= turnId;
    if (before.rest?.needsClient) liftPause(client, sessionId).catch(fail);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const result = await ended;
    if (result.status === "completed") await client.markSeen(sessionId, result.turnId);
    return result;
  } finally {
    signal?.removeEventListener("abort", cancel);
    approvals?.close();
    stop();
  }
}
