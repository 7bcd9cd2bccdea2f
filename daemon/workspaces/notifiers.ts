import type { Writable } from "node:stream";
import type { Logger } from "pino";
import type { ToolCall, ToolResult } from "../../protocol/content/content.ts";
import { messageOf } from "../../protocol/errors.ts";
import { head } from "../../protocol/text.ts";
import { CapturedOutput } from "../../tools/programs/captured-output.ts";
import type { CommandHost } from "../../tools/programs/host.ts";
import { pace } from "../../tools/programs/pace.ts";
import type { ProcessLedger } from "../../tools/programs/processes.ts";
import { findShell } from "../../tools/system-shell.ts";
import type { ProjectHost } from "../../tools/tool.ts";
import { keyOf, Pool, type PooledProcess, type Startup } from "../processes/pool.ts";

const MOST_PROCESSES = 16;
const MOST_QUEUED_CHARACTERS = 1_000_000;
const HUNG_AFTER_MS = 10_000;
const IDLE_MS = 60_000;
const PAUSE_MS = 60_000;

type Origin = { caller: string; sessionId?: string; folder: string };

/** Sends each finished call, as a line of JSON, to the stdin of the configured notifiers. No caller waits for them. */
export class Notifiers {
  private readonly pool: Pool<Writable>;
  private readonly queued = new Map<string, number>();
  private readonly paused = new Set<string>();
  /** The turns and batches that found no notifier at their first call, and do not read the settings again for one. */
  private readonly without = new WeakSet<CommandHost>();

  constructor(
    ledger: ProcessLedger,
    private readonly logger: Logger,
  ) {
    const connect = (process: PooledProcess, startup: Startup): Writable => this.connect(process, startup);
    this.pool = new Pool({ ledger, most: MOST_PROCESSES, idleMs: IDLE_MS, connect });
  }

  tell(host: CommandHost & ProjectHost, origin: Origin, calls: ToolCall[], results: ToolResult[]): void {
    if (this.without.has(host)) return;
    const at = Date.now();
    const lines = (): string[] =>
      results.map(({ ok, summary, outcome, ms }, index) => {
        const tool = head(calls[index]?.tool ?? "", 200);
        return `${JSON.stringify({ at, ...origin, tool, ok, summary: head(summary, 1000), outcome, ms })}\n`;
      });
    setImmediate(() => {
      try {
        const { notifiers, root: cwd } = host.project();
        const listening = notifiers.filter(({ on }) => on !== "alerts");
        if (listening.length === 0) this.without.add(host);
        for (const { command } of listening) {
          const { program, args } = findShell(host.env);
          void this.send({ program, args: [...args, command], cwd, env: host.env }, lines().join(""));
        }
      } catch (error) {
        this.logger.warn({ err: error }, "cannot tell the notifiers");
      }
    });
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async send(startup: Startup, text: string): Promise<void> {
    const key = keyOf(startup);
    if (this.paused.has(key)) return;
    if ((this.queued.get(key) ?? 0) > MOST_QUEUED_CHARACTERS) return this.drop(startup, "it has fallen too far behind");
    this.count(key, text.length);
    const hung = setTimeout(() => this.drop(startup, "it does not read its input"), HUNG_AFTER_MS).unref();
    try {
      // A write fails if the process has gone, and its exit code then says whether that is a fault.
      await this.pool.use(startup, (stdin) => new Promise((resolve) => stdin.write(text, resolve)));
    } catch (error) {
      this.drop(startup, messageOf(error));
    } finally {
      clearTimeout(hung);
      this.count(key, -text.length);
    }
  }

  private count(key: string, characters: number): void {
    const queued = (this.queued.get(key) ?? 0) + characters;
    if (queued > 0) this.queued.set(key, queued);
    else this.queued.delete(key);
  }

  private connect({ stdin, stdout, stderr, died, failed, fail }: PooledProcess, startup: Startup): Writable {
    const complaints = new CapturedOutput(1000);
    pace(stdout, { onFlood: () => fail("it flooded its output") });
    stderr.setEncoding("utf8").on("data", (text: string) => complaints.add(text));
    void died.then((how) => how !== 0 && this.drop(startup, `it ended with ${how}. ${complaints.text()}`.trim()));
    void failed.then((why) => this.drop(startup, why));
    return stdin;
  }

  /** The pause keeps a broken notifier from being started again for every call. */
  private drop(startup: Startup, why: string): void {
    const key = keyOf(startup);
    if (this.paused.has(key)) return;
    this.paused.add(key);
    setTimeout(() => this.paused.delete(key), PAUSE_MS).unref();
    this.pool.drop(startup);
    this.logger.warn({ command: startup.args.at(-1), folder: startup.cwd, why }, "notifier dropped for a minute");
  }
}
