import { once } from "node:events";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { VERSION } from "../../protocol/version.ts";
import type { Address } from "../../protocol/wire/address.ts";
import type { Background } from "../processes/background.ts";
import type { Turns } from "../sessions/turns.ts";
import type { DaemonControl } from "./requests/handler.ts";
import type { Server } from "./server.ts";

const DRAIN_MS = 10_000;

export interface LifecycleParts {
  address: Address;
  token: string;
  server: Server;
  turns: Turns;
  background: Background;
  /** 0 means never. */
  idleExitSeconds(): number;
  /** Called once, when no turn is left. */
  exit(): Promise<void>;
}

/** When the daemon stops: on request, after its turns have drained, or once it has been idle for long enough. */
export class Lifecycle implements DaemonControl {
  readonly token: string;
  private readonly startedAt = Date.now();
  private readonly work = new Set<Promise<unknown>>();
  private readonly outOfTime = new AbortController();
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: LifecycleParts) {
    this.token = parts.token;
    parts.server.on("change", () => this.watchIdleness());
    parts.background.on("change", () => this.watchIdleness());
    parts.turns.on("change", () => this.watchIdleness());
  }

  status(): Result<"daemon/status"> {
    const { address, server, turns } = this.parts;
    return {
      pid: process.pid,
      socket: address.socket,
      home: address.home,
      version: VERSION,
      startedAt: this.startedAt,
      connections: server.connections.size,
      runningTurns: turns.running,
      stopping: turns.isDraining,
      rssBytes: process.memoryUsage.rss(),
    };
  }

  stop(when: ValidParams<"daemon/stop">["when"]): boolean {
    const { turns } = this.parts;
    if (when === "idle" && turns.running + this.work.size > 0) return turns.isDraining;
    if (!turns.isDraining) void this.drain();
    const interrupt = (): void => {
      turns.interruptAll();
      this.outOfTime.abort();
    };
    setTimeout(interrupt, when === "now" ? 0 : DRAIN_MS);
    return true;
  }

  async busyWith<Outcome>(work: Promise<Outcome>): Promise<Outcome> {
    this.work.add(work);
    try {
      return await work;
    } finally {
      this.work.delete(work);
      this.watchIdleness();
    }
  }

  private async drain(): Promise<void> {
    const outOfTime = once(this.outOfTime.signal, "abort");
    await this.parts.turns.drain();
    while (this.work.size > 0 && !this.outOfTime.signal.aborted)
      await Promise.race([Promise.allSettled(this.work), outOfTime]);
    // vscode-jsonrpc sends the last replies, such as the one to `daemon/stop`, a moment after their handlers return.
    setImmediate(this.parts.exit);
  }

  /** Starts the idle time afresh. */
  watchIdleness(): void {
    clearTimeout(this.idleTimer);
    if (this.parts.server.connections.size > 0 || this.parts.background.keepsAlive) return;
    const seconds = this.parts.idleExitSeconds();
    if (seconds > 0) this.idleTimer = setTimeout(() => this.stop("idle"), seconds * 1000);
  }
}
