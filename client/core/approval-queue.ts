import type { Decision } from "../../protocol/content/event-parts.ts";
import { isError } from "../../protocol/errors.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { Approval } from "../../protocol/methods/methods.ts";
import type { Client } from "./client.ts";

/** For a question from `ask_user`, allow with the answer as `feedback`. `undefined` leaves it to another client. */
export type Answer = Decision | { decision: Decision; feedback?: string; project?: boolean } | undefined;

/** `signal` is aborted if the approval is closed meanwhile. A handler that throws has decided nothing. */
export type ApprovalHandler = (approval: Approval, signal: AbortSignal) => Answer | Promise<Answer>;

/** Puts a session's open approvals to a handler, each once and one at a time. */
export class ApprovalQueue {
  private readonly open = new Map<string, AbortController>();
  private queue: Promise<void> = Promise.resolve();
  private isOpen = false;

  constructor(
    private readonly client: Client,
    private readonly handler: ApprovalHandler,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Call once the subscription is live: approvals in the replay before that may be long closed. */
  async start(sessionId: string): Promise<void> {
    this.isOpen = true;
    for (const approval of (await this.client.call("approval/list", { sessionId })).approvals) this.add(approval);
  }

  take(event: SessionEvent): void {
    if (event.type === "approval.requested" && this.isOpen) this.add(event);
    if (event.type === "approval.resolved") {
      const controller = this.open.get(event.approvalId) ?? new AbortController();
      this.open.set(event.approvalId, controller);
      controller.abort();
    }
  }

  close(): void {
    for (const controller of this.open.values()) controller.abort();
  }

  private add(approval: Approval): void {
    if (this.open.has(approval.approvalId)) return;
    const controller = new AbortController();
    this.open.set(approval.approvalId, controller);
    this.queue = this.queue.then(() => this.decide(approval, controller.signal)).catch(this.onError);
  }

  private async decide(approval: Approval, signal: AbortSignal): Promise<void> {
    try {
      const answer = signal.aborted ? undefined : await this.handler(approval, signal);
      if (answer === undefined || signal.aborted) return;
      const params = {
        approvalId: approval.approvalId,
        ...(typeof answer === "string" ? { decision: answer } : answer),
      };
      await this.client.call("approval/answer", params);
    } catch (error) {
      if (!signal.aborted && !isError(error, "AlreadyAnswered")) throw error;
    }
  }
}
