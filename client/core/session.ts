import type { SessionEvent } from "../../protocol/events/events.ts";
import type { Params, SessionInfo } from "../../protocol/methods/methods.ts";
import { type ApprovalHandler, ApprovalQueue } from "./approval-queue.ts";
import type { Client } from "./client.ts";
import { type LandingResult, type LandOptions, land } from "./land.ts";
import { type SendOptions, send } from "./send.ts";
import { type AgentOptions, profileOf } from "./tools.ts";
import type { TurnResult } from "./turn-result.ts";
import type { WatchOptions } from "./watcher.ts";

/** One conversation. It lives in the daemon, and this object is only a handle to it. */
export class Session {
  constructor(
    private readonly client: Client,
    readonly id: string,
  ) {}

  /** Resolves when the prompt's turn ends, however it ends: check `status`. */
  send(text: string, options: SendOptions = {}): Promise<TurnResult> {
    return send(this.client, this.id, text, options);
  }

  /** Replaces the conversation with a summary, which is the result's `text`. `focus` says what to dwell on. */
  compact(focus = "", options: SendOptions = {}): Promise<TurnResult> {
    return this.send(focus.trim() || "Nothing further.", { ...options, compact: true });
  }

  /** Lands the session's worktree on its base branch. Resolves however that ends: check `status`. */
  land(options: LandOptions = {}): Promise<LandingResult> {
    return land(this.client, this.id, options);
  }

  /** The events after `after`, then live ones, until the loop is left or `signal` is aborted. */
  async *events({ after, signal }: { after?: number; signal?: AbortSignal } = {}): AsyncGenerator<SessionEvent> {
    const unread: SessionEvent[] = [];
    let failure: Error | undefined;
    let wake = (): void => {};
    const end = (): void => wake();
    const stop = await this.watch({
      after,
      onEvent(event) {
        if (!signal?.aborted) unread.push(event);
        wake();
      },
      onError(error) {
        failure = error;
        wake();
      },
    });
    signal?.addEventListener("abort", end);
    try {
      if (signal?.aborted) return;
      while (unread.length > 0 || !signal?.aborted) {
        if (unread.length > 0) yield* unread.splice(0);
        else if (failure) throw failure;
        else
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
      }
    } finally {
      signal?.removeEventListener("abort", end);
      stop();
    }
  }

  /** Follows the session through callbacks. Resolves, once the replay is over, to the function that stops it. */
  async watch({ onApproval, ...options }: WatchOptions & { onApproval?: ApprovalHandler }): Promise<() => void> {
    const approvals =
      onApproval && new ApprovalQueue(this.client, onApproval, (error) => options.onError?.(error as Error));
    const onEvent = (event: SessionEvent): void => {
      approvals?.take(event);
      options.onEvent?.(event);
    };
    const stop = await this.client.watch(this.id, { ...options, onEvent });
    await approvals?.start(this.id);
    return () => {
      approvals?.close();
      stop();
    };
  }

  /** Resolves to whether there was a turn to cancel. */
  async cancel(): Promise<boolean> {
    return (await this.client.call("session/cancel", { sessionId: this.id })).cancelled;
  }

  info(): Promise<SessionInfo> {
    return this.client.call("session/get", { sessionId: this.id });
  }

  /** Clears `outcome`, once a person has been shown it. With a `turnId`, only if the outcome is that turn's. */
  markSeen(turnId?: string): Promise<void> {
    return this.client.markSeen(this.id, turnId);
  }

  update(
    changes: Pick<Params<"session/update">, "title" | "cwd" | "addDirs" | "settings" | "agent">,
  ): Promise<SessionInfo> {
    return this.client.call("session/update", { ...changes, sessionId: this.id });
  }

  /** Replaces the session's system prompt and tool choices from its next turn on, and serves `tools` from here. */
  async customize(options: AgentOptions): Promise<void> {
    await this.client.call("session/update", { sessionId: this.id, profile: profileOf(options) });
    if (options.tools) await this.client.serveTools(this.id, options.tools);
  }

  async fork(turnId?: string): Promise<Session> {
    return new Session(this.client, (await this.client.call("session/fork", { sessionId: this.id, turnId })).sessionId);
  }
}
