import { setTimeout as sleep } from "node:timers/promises";
import { HearthError, isError } from "../../protocol/errors.ts";
import type { Clients, Delta, SessionEvent } from "../../protocol/events/events.ts";
import type { LogProgress } from "../../protocol/methods/logs.ts";
import type { BufferCallback, Method, Params, Result, ToolCallback } from "../../protocol/methods/methods.ts";
import { isRepeatable } from "../../protocol/methods/retry.ts";
import { type DialOptions, dial, type Line } from "./dial.ts";
import { type ClientTool, runClientTool } from "./tools.ts";
import { Watcher, type WatchOptions } from "./watcher.ts";

export interface ClientOptions extends DialOptions {
  reconnect: boolean;
  onConnection?(state: "lost" | "restored"): void;
  onOutput?(text: string): void;
  onBufferRead?(request: BufferCallback): Promise<string | undefined>;
}

const MOST_ATTEMPTS = 20;
const POLL_MS = 250;

/** A connection that survives the daemon: it dials again, and takes up its subscriptions and tools where they were. */
export class Client {
  /** By `progressToken`. */
  readonly progressListeners = new Map<string | undefined, (progress: LogProgress) => void>();
  private dialling: Promise<Line> | undefined;
  private isClosed = false;
  private readonly watchers = new Set<Watcher>();
  private readonly tools = new Map<string, ClientTool[]>();

  constructor(
    private line: Line,
    private readonly options: ClientOptions,
  ) {
    this.adopt(line);
  }

  /** What the daemon said of itself. */
  get info(): Result<"initialize"> {
    return this.line.info;
  }

  /** Calls any method. One that is cut off is sent again only if that cannot do a thing twice. */
  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    for (let attempt = 1; ; attempt++) {
      const { link } = await this.connected(this.options.autoStart);
      try {
        return await link.call(method, params);
      } catch (error) {
        const mayRetry = isError(error, "Stopping") || (isError(error, "Unreachable") && isRepeatable(method, params));
        if (!mayRetry || !this.options.reconnect || attempt === MOST_ATTEMPTS) throw error;
        await link.closed;
      }
    }
  }

  /** Follows a session by its full id. Resolves, once the replay is over, to the function that stops it. */
  async watch(sessionId: string, options: WatchOptions): Promise<() => void> {
    const watcher = new Watcher(sessionId, options);
    const stop = (): void => {
      if (!this.watchers.delete(watcher) || this.watchersOf(sessionId).length > 0) return;
      this.line.link.call("session/unsubscribe", { sessionId }).catch(() => {});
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
    if (this.info.role === "user") await this.line.link.call("session/markSeen", { sessionId, turnId }).catch(() => {});
  }

  async serveTools(sessionId: string, tools: ClientTool[]): Promise<void> {
    this.tools.set(sessionId, tools);
    await this.call("session/serveTools", { sessionId });
  }

  /** Resolves once the daemon has gone. */
  async stopDaemon(when: "drained" | "now" = "drained"): Promise<void> {
    await this.call("daemon/stop", { when });
    await this.line.link.closed;
  }

  /** Turns go on without this client. */
  close(): void {
    this.isClosed = true;
    this.line.link.close();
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

  private adopt(line: Line): void {
    this.line = line;
    line.link.onNotification = (method, params) => {
      if (method === "tools/output") this.options.onOutput?.((params as { text: string }).text);
      else if (method === "log/progress") this.showProgress(params as LogProgress);
      else this.route(method, params as SessionEvent | Delta | Clients);
    };
    line.link.serve("tool/call", ({ sessionId, tool, input }: ToolCallback, cancelled) => {
      const served = this.tools.get(sessionId)?.find(({ name }) => name === tool);
      return runClientTool(served, input, cancelled);
    });
    line.link.serve("buffer/read", async (request: BufferCallback) => ({
      text: await this.options.onBufferRead?.(request),
    }));
    void line.link.closed.then(() => this.recover(line));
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

  private async connected(autoStart: DialOptions["autoStart"]): Promise<Line> {
    if (this.isClosed) throw new HearthError("Unreachable", "The connection was closed.");
    if (!this.line.link.isClosed) return this.line;
    if (!this.options.reconnect) throw new HearthError("Unreachable", "The connection to the daemon was lost.");
    this.dialling ??= this.redial(autoStart).finally(() => {
      this.dialling = undefined;
    });
    return this.dialling;
  }

  private async redial(autoStart: DialOptions["autoStart"]): Promise<Line> {
    const line = await dial({ ...this.options, autoStart });
    if (this.isClosed) line.link.close();
    this.adopt(line);
    this.options.onConnection?.("restored");
    for (const sessionId of this.tools.keys()) line.link.call("session/serveTools", { sessionId }).catch(() => {});
    for (const sessionId of new Set([...this.watchers].map((watcher) => watcher.sessionId)))
      void this.rejoin(line, sessionId);
    return line;
  }

  private async rejoin({ link, info }: Line, sessionId: string): Promise<void> {
    const watchers = this.watchersOf(sessionId);
    try {
      await link.call("session/subscribe", { sessionId, after: Math.min(...watchers.map((watcher) => watcher.seq)) });
      if (info.role === "user" && watchers.some(({ options }) => options.resume))
        await link.call("session/resume", { sessionId });
    } catch (error) {
      if (!isError(error, "Unreachable") && !isError(error, "NoCredentials")) this.fail(watchers, error);
    }
  }

  /** A daemon that died is started again. One that was stopped is waited for, unless a turn of ours depends on it. */
  private async recover(lost: Line): Promise<void> {
    if (this.isClosed) return;
    this.options.onConnection?.("lost");
    for (let attempt = 1; this.line === lost && !this.isClosed && this.watchers.size + this.tools.size > 0; attempt++) {
      const isNeeded = !lost.link.wasStopped || [...this.watchers].some(({ options }) => options.insist);
      // After a stop, the pause gives a newer client the first chance to start its daemon.
      if (lost.link.wasStopped || attempt > 1) await sleep(POLL_MS);
      try {
        await this.connected(isNeeded && this.options.autoStart);
      } catch (error) {
        if (!this.options.reconnect || (isNeeded && attempt >= MOST_ATTEMPTS))
          return this.fail([...this.watchers], error);
      }
    }
  }
}
