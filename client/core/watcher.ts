import type { Delta, SessionEvent } from "../../protocol/events/events.ts";
import { endsPartialReply } from "../../protocol/events/partial-reply.ts";

export interface WatchOptions {
  /** The `seq` of the last event already seen. */
  after?: number;
  onEvent?(event: SessionEvent): void;
  /** Each piece of text comes once and in order. Its event has all of it, so a client may ignore these. */
  onDelta?(delta: Delta): void;
  /** For a connection that is an `approver`: the names of the other clients, whenever one comes or goes. */
  onClients?(others: string[]): void;
  /** Nothing more will come: the session is gone, its log cannot be written, or the daemon cannot be reached. */
  onError?(error: Error): void;
  /** After a daemon restart, lend this client's environment to the prompts that were queued. */
  resume?: boolean;
  /** Start the daemon again even if it was stopped on purpose. */
  insist?: boolean;
}

/** One listener's place in a session. The watcher drops what a replay after a reconnection repeats. */
export class Watcher {
  seq: number;
  private received: Partial<Record<Delta["kind"], number>> = {};
  private isCurrent = true;

  constructor(
    readonly sessionId: string,
    readonly options: WatchOptions,
  ) {
    this.seq = options.after ?? 0;
  }

  takeEvent(event: SessionEvent): void {
    this.isCurrent = event.seq === this.seq || event.seq === this.seq + 1;
    if (event.seq !== this.seq + 1) return;
    this.seq = event.seq;
    if (endsPartialReply(event.type)) this.received = {};
    this.options.onEvent?.(event);
  }

  takeDelta(delta: Delta): void {
    const known = this.received[delta.kind] ?? 0;
    const isPrefixMissing = delta.offset > known && (delta.kind === "text" || delta.kind === "thinking");
    if (!this.isCurrent || isPrefixMissing || delta.offset + delta.text.length < known) return;
    const offset = Math.max(known, delta.offset);
    this.received[delta.kind] = delta.offset + delta.text.length;
    this.options.onDelta?.({ ...delta, offset, text: delta.text.slice(offset - delta.offset) });
  }
}
