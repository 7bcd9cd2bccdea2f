import { once } from "node:events";
import type { Socket } from "node:net";
import { CancellationTokenSource } from "vscode-jsonrpc/node";
import type { Role } from "../../../protocol/content/event-parts.ts";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import { type BufferCallback, CALLBACKS, type ToolCallback } from "../../../protocol/methods/methods.ts";
import { ToolError, type ToolOutput } from "../../../tools/tool.ts";
import type { Editor } from "../../clients/editors.ts";
import type { ToolServer } from "../../clients/tool-servers.ts";
import type { Caller } from "../../log/caller.ts";
import type { Subscriber } from "../../streaming/subscription.ts";
import { Channel } from "./channel.ts";

/** One client: who it says it is, and the ways to reach it. */
export class Connection implements Subscriber, ToolServer, Editor {
  name = "client";
  role: Role = "user";
  isApprover = false;
  /** The folder that an agent is kept in. */
  confinedTo: string | undefined;
  readonly channel: Channel;
  private readonly closing = new AbortController();
  private cancelling = new AbortController();
  private readonly muted = new AbortController();

  constructor(
    socket: Socket,
    public env: Env,
    /** Called when the client may have nothing more to wait for. */
    readonly onCaughtUp: () => void,
  ) {
    this.channel = new Channel(socket, onCaughtUp);
    socket.on("end", () => this.muted.abort());
    this.channel.on("over", () => this.muted.abort());
    socket.on("close", () => this.closing.abort());
    socket.on("close", () => this.cancelling.abort());
  }

  get caller(): Caller {
    return { name: this.name, env: this.env, role: this.role };
  }

  /** Aborted when the client has gone. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  /** Aborted when the client has gone, or cancels the tool calls that it has made so far. */
  get toolSignal(): AbortSignal {
    return this.closed.aborted ? this.closed : this.cancelling.signal;
  }

  cancelTools(): void {
    this.cancelling.abort(new HearthError("Cancelled", "The call was cancelled."));
    this.cancelling = new AbortController();
  }

  get canApprove(): boolean {
    return this.isApprover && this.role === "user" && !this.channel.hasEnded;
  }

  get isCongested(): boolean {
    return this.channel.outbox.isCongested;
  }

  notify(method: string, paramsJson: string): void {
    this.channel.sendJson(`{"jsonrpc":"2.0","method":"${method}","params":${paramsJson}}`);
  }

  owe(bytes: number): void {
    this.channel.outbox.owe(bytes);
  }

  drained(): Promise<void> {
    return this.channel.outbox.drained();
  }

  fail(error: unknown): void {
    this.channel.refuse(error instanceof HearthError ? error : new HearthError("Internal", messageOf(error)));
  }

  async readBuffer(request: BufferCallback, signal: AbortSignal): Promise<string | undefined> {
    const over = AbortSignal.any([signal, this.muted.signal]);
    if (over.aborted) return undefined;
    const answered = new AbortController();
    const reply = await Promise.race([
      this.channel.rpc.sendRequest("buffer/read", request),
      once(over, "abort", { signal: answered.signal }),
    ])
      .catch(() => undefined)
      .finally(() => answered.abort());
    return CALLBACKS["buffer/read"].result.safeParse(reply).data?.text;
  }

  async callTool(call: ToolCallback, turn: AbortSignal): Promise<ToolOutput> {
    const signal = AbortSignal.any([turn, this.muted.signal]);
    const cancellation = new CancellationTokenSource();
    const reply = await new Promise<unknown>((resolve, reject) => {
      const giveUp = (): void => {
        cancellation.cancel();
        const cause = turn.aborted ? "the turn was cancelled" : "the program that provides it went away";
        reject(new ToolError(`The outcome of ${call.tool} is unknown: ${cause}.`));
      };
      if (signal.aborted) return giveUp();
      signal.addEventListener("abort", giveUp);
      this.channel.rpc
        .sendRequest("tool/call", call, cancellation.token)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener("abort", giveUp));
    });
    const parsed = CALLBACKS["tool/call"].result.safeParse(reply);
    if (!parsed.success) throw new ToolError(`The program that provides ${call.tool} answered without a text.`);
    return parsed.data;
  }
}
