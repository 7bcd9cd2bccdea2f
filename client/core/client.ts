import { HearthError, isError } from "../../protocol/errors.ts";
import type { Clients, Delta, SessionEvent } from "../../protocol/events/events.ts";
import type { LogProgress } from "../../protocol/methods/logs.ts";
import type { BufferCallback, Method, Params, Result, ToolCallback } from "../../protocol/methods/methods.ts";
import { isRepeatable } from "../../protocol/methods/retry.ts";
import type { Handshake } from "./connection.ts";
import { type ClientTool, runClientTool } from "./tools.ts";
import { Watcher, type WatchOptions } from "./watcher.ts";

export interface ClientOptions {
  /** Connects again after a loss. Without `mayStart`, it must not start a daemon. */
  dial(mayStart: boolean): Promise<Handshake>;
  reconnect: boolean;
  onConnection?(state: "lost" | "restored"): void;
  onOutput?(text: string): void;
  onBufferRead?(request: BufferCallback): Promise<string | undefined>;
}

const MOST_ATTEMPTS = 20;
const POLL_MS = 250;
const TYPING_MS = 5000;

/** A connection that survives the daemon: it dials again, and takes up its subscriptions and tools where they were. */
export class Client {
  /** By `progressToken`. */
  readonly progressListeners = new Map<string | undefined, (progress: LogProgress) => void>();
  private dialling: Promise<Handshake> | undefined;
  private isClosed = false;
  private typedAt = 0;
  private readonly watchers = new Set<Watcher>();
  private readonly tools = new Map<string, ClientTool[]>();

  constructor(
    private handshake: Handshake,
    private readonly options: ClientOptions,
  ) {
    this.adopt(handshake);
  }

  /** What the daemon said of itself. */
  get info(): Result<"initialize"> {
    return this.handshake.info;
  }

  /** Calls any method. A call that is cut off is sent again only if a repeat is harmless. */
  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    for (let attempt = 1; ; attempt++) {
      const { connection } = await this.connected(true);
      try {
        return await connection.call(method, params);
      } catch (error) {
        const mayRetry = isError(error, "Stopping") || (isError(error, "Unreachable") && isRepeatable(method, params));
        if (!mayRetry || !this.options.reconnect || attempt === MOST_ATTEMPTS) throw error;
        await connection.closed;
      }
    }
  }

  /** Follows a session by its full id. Resolves, once the replay is over, to the function that stops following. */
  async watch(sessionId: string, options: WatchOptions): Promise<() => void> {
    const watcher = new Watcher(sessionId, options);
    const stop = (): void => {
      if (!this.watchers.delete(watcher) || this.watchersOf(sessionId).length > 0) return;
      this.handshake.connection.call("session/unsubscribe", { sessionId }).catch(() => {});
    };
    this.watchers.add(watcher);
    try {
      await this.call("session/subscribe", { sessionId, after: watcher.seq });
    } catch (error) {
      stop();
      throw error;
    }
    return stop;
  }

  /** Worth neither an error nor a new daemon: if the call fails, the outcome is only shown once more. */
  async markSeen(sessionId: string, turnId?: string): Promise<void> {
    if (this.info.role === "user")
      await this.handshake.connection.call("session/markSeen", { sessionId, turnId }).catch(() => {});
  }

  /** For each key that a person types into a prompt. The daemon hears of it every few seconds, and gets ready. */
  typing(sessionId: string): void {
    if (this.info.role !== "user" || Date.now() < this.typedAt + TYPING_MS) return;
    this.typedAt = Date.now();
    this.handshake.connection.call("session/typing", { sessionId }).catch(() => {});
  }

  async serveTools(sessionId: string, tools: ClientTool[]): Promise<void> {
    this.tools.set(sessionId, tools);
    await this.call("session/serveTools", { sessionId });
  }

  /** Resolves once the daemon has gone. */
  async stopDaemon(when: "drained" | "now" = "drained"): Promise<void> {
    await this.call("daemon/stop", { when });
    await this.handshake.connection.closed;
  }

  /** Turns go on without this client. */
  close(): void {
    this.isClosed = true;
    this.handshake.connection.close();
    this.fail([...this.watchers], new HearthError("Unreachable", "The connection was closed."));
  }

  private watchersOf(sessionId: string): Watcher[] {
    return [...this.watchers].filter((watcher) => watcher.sessionId === sessionId);
  }

  private fail(watchers: Watcher[], error: unknown): void {
    for (const watcher of watchers) {
      if (this.watchers.delete(watcher))
        watcher.options.onError?.(error instanceof Error ? error : new Error(String(error)));
    }
  }

  private adopt(handshake: Handshake): void {
    this.handshake = handshake;
    handshake.connection.onNotification = (method, params) => {
      if (method === "tools/output") this.options.onOutput?.((params as { text: string }).text);
      else if (method === "log/progress") this.showProgress(params as LogProgress);
      else if (method.startsWith("session/")) this.route(method, params as SessionEvent | Delta | Clients);
    };
    handshake.connection.serve("tool/call", ({ sessionId, tool, input }: ToolCallback, cancelled) => {
      const served = this.tools.get(sessionId)?.find(({ name }) => name === tool);
      return runClientTool(served, input, cancelled);
    });
    handshake.connection.serve("buffer/read", async (request: BufferCallback) => ({
      text: await this.options.onBufferRead?.(request),
    }));
    void handshake.connection.closed.then(() => this.recover(handshake));
  }

  private showProgress(progress: LogProgress): void {
    this.progressListeners.get(progress.progressToken)?.(progress);
  }

  private route(method: string, params: SessionEvent | Delta | Clients): void {
    for (const watcher of this.watchersOf(params.sessionId)) {
      try {
        if (method === "session/event") watcher.takeEvent(params as SessionEvent);
        else if (method === "session/clients") watcher.options.onClients?.((params as Clients).others);
        else if ((params as Delta).kind === "fault") throw new HearthError("StorageFailed", (params as Delta).text);
        else watcher.takeDelta(params as Delta);
      } catch (error) {
        this.fail([watcher], error);
      }
    }
  }

  private async connected(mayStart: boolean): Promise<Handshake> {
    if (this.isClosed) throw new HearthError("Unreachable", "The connection was closed.");
    if (!this.handshake.connection.isClosed) return this.handshake;
    if (!this.options.reconnect) throw new HearthError("Unreachable", "The connection to the daemon was lost.");
    this.dialling ??= this.redial(mayStart).finally(() => {
      this.dialling = undefined;
    });
    return this.dialling;
  }

  private async redial(mayStart: boolean): Promise<Handshake> {
    const handshake = await this.options.dial(mayStart);
    if (this.isClosed) handshake.connection.close();
    this.adopt(handshake);
    this.options.onConnection?.("restored");
    for (const sessionId of this.tools.keys())
      handshake.connection.call("session/serveTools", { sessionId }).catch(() => {});
    for (const sessionId of new Set([...this.watchers].map((watcher) => watcher.sessionId)))
      void this.rejoin(handshake, sessionId);
    return handshake;
  }

  private async rejoin({ connection, info }: Handshake, sessionId: string): Promise<void> {
    const watchers = this.watchersOf(sessionId);
    try {
      await connection.call("session/subscribe", {
        sessionId,
        after: Math.min(...watchers.map((watcher) => watcher.seq)),
      });
      if (info.role === "user" && watchers.some(({ options }) => options.resume))
        await connection.call("session/resume", { sessionId });
    } catch (error) {
      if (!isError(error, "Unreachable") && !isError(error, "NoCredentials")) this.fail(watchers, error);
    }
  }

  /** A dead daemon is started again. A stopped daemon is waited for, unless a turn of this client needs it. */
  private async recover(lost: Handshake): Promise<void> {
    if (this.isClosed) return;
    this.options.onConnection?.("lost");
    for (
      let attempt = 1;
      this.handshake === lost && !this.isClosed && this.watchers.size + this.tools.size > 0;
      attempt++
    ) {
      const isNeeded = !lost.connection.wasStopped || [...this.watchers].some(({ options }) => options.insist);
      // After a stop, the pause gives a newer client the first chance to start its daemon.
      if (lost.connection.wasStopped || attempt > 1) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      try {
        await this.connected(isNeeded);
      } catch (error) {
        if (!this.options.reconnect || (isNeeded && attempt >= MOST_ATTEMPTS))
          return this.fail([...this.watchers], error);
      }
    }
  }
}
