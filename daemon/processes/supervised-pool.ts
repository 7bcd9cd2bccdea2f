import { setTimeout as sleep } from "node:timers/promises";
import { oneLine, tail } from "../../protocol/text.ts";
import type { ProcessLedger } from "../../tools/programs/processes.ts";
import {
  Outdated,
  type Pipes,
  type Startup,
  type WarmClient,
  type WarmJob,
  type WarmPrograms,
} from "../../tools/programs/warm.ts";
import { ToolError } from "../../tools/tool.ts";
import { keyOf, Pool, type PooledProcess } from "./pool.ts";

const MOST_PROCESSES = 8;
const IDLE_MS = 10 * 60_000;
const MOST_CRASHES = 3;
const CRASH_MEMORY_MS = 60_000;
/** A pipe breaks a moment before the exit is known. */
const EXIT_LAG_MS = 500;
const LONGEST_OVERTIME_MS = 30 * 60_000;

class Crash extends ToolError {}

interface Running<Client> {
  client: Client;
  /** Aborted with a `ToolError` that says how the process ended. */
  alive: AbortSignal;
  /** Ends the process, so that a job that waits for it starts another. */
  stall(): void;
  /** A job whose caller has stopped waiting, and which the process is still at work on. */
  overtime?: Promise<void>;
}

/** A pool whose processes take one job at a time, and are started again after a crash, up to a point. */
export class SupervisedPool<Client extends WarmClient> implements WarmPrograms<Client> {
  private readonly pool: Pool<Running<Client>>;
  private readonly queues = new Map<string, Promise<unknown>>();
  private readonly crashes = new Set<{ key: string; message: string }>();

  constructor(ledger: ProcessLedger, connect: (pipes: Pipes) => Promise<Client>) {
    this.pool = new Pool({
      ledger,
      most: MOST_PROCESSES,
      idleMs: IDLE_MS,
      connect: async (process, startup) => ({ ...this.watch(process, startup), client: await connect(process) }),
    });
  }

  get isUsed(): boolean {
    return this.pool.size + this.crashes.size > 0;
  }

  has(startup: Startup): boolean {
    return this.pool.has(startup) || this.crashesOf(startup).length > 0;
  }

  use<Result>(job: WarmJob, work: (client: Client) => Promise<Result>): Promise<Result> {
    const key = keyOf(job.startup);
    const result = (this.queues.get(key) ?? Promise.resolve())
      .then(() => this.attempt(job, work))
      .catch((error) => {
        if (error instanceof Crash || error instanceof Outdated) return this.attempt(job, work);
        throw error;
      });
    const done: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.queues.get(key) === done && this.queues.delete(key));
    this.queues.set(key, done);
    return unlessAborted(result, job.signal);
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private attempt<Result>(job: WarmJob, work: (client: Client) => Promise<Result>): Promise<Result> {
    const { startup, signal, timeoutSeconds } = job;
    signal.throwIfAborted();
    const crashes = this.crashesOf(startup);
    if (crashes.length >= MOST_CRASHES) {
      throw new ToolError(`${crashes.at(-1)}, ${MOST_CRASHES} times in a minute, so it rests for up to a minute`);
    }
    return this.pool.use(startup, async (running) => {
      const { client, alive } = running;
      const ms = Math.ceil(timeoutSeconds * 1000);
      const limit = AbortSignal.timeout(ms);
      let working: Promise<Result> | undefined;
      try {
        if (running.overtime) await unlessAborted(running.overtime, limit);
        alive.throwIfAborted();
        working = unlessAborted(work(client), alive);
        return await unlessAborted(working, limit);
      } catch (error) {
        if (limit.aborted && (!working || (await client.isAtWork(ms)))) {
          if (working) running.overtime = this.allowOvertime(running, working, ms);
          throw new ToolError(
            `it is still loading or indexing after ${timeoutSeconds} s, and goes on; ask again later`,
          );
        }
        if (error instanceof Outdated || limit.aborted) this.pool.drop(startup);
        if (limit.aborted) throw new ToolError(`it did not answer in ${timeoutSeconds} s (timeoutSeconds)`);
        if (error instanceof Outdated || error instanceof ToolError) throw error;
        await unlessAborted(sleep(EXIT_LAG_MS), alive);
        throw error;
      }
    });
  }

  /** Ending a process in its first index would only make the next one begin that index again. Never rejects. */
  private async allowOvertime(
    { client, stall }: Running<Client>,
    working: Promise<unknown>,
    ms: number,
  ): Promise<void> {
    const deadline = Date.now() + LONGEST_OVERTIME_MS;
    const done = working.then(
      () => true,
      (error: unknown) => {
        if (error instanceof Outdated) stall();
        return true;
      },
    );
    while (!(await Promise.race([done, sleep(ms, false, { ref: false })]))) {
      if (Date.now() < deadline && (await Promise.race([done, client.isAtWork(ms)]))) continue;
      stall();
      return;
    }
  }

  private crashesOf(startup: Startup): string[] {
    const wanted = keyOf(startup);
    return [...this.crashes].filter(({ key }) => key === wanted).map(({ message }) => message);
  }

  private watch(
    { stderr, died, failed, fail }: PooledProcess,
    startup: Startup,
  ): Pick<Running<Client>, "alive" | "stall"> {
    const life = new AbortController();
    let complaint = "";
    stderr.setEncoding("utf8").on("data", (text: string) => {
      complaint = tail(complaint + text, 2000);
    });
    const record = (ending: ToolError): void => {
      const crash = { key: keyOf(startup), message: ending.message };
      this.crashes.add(crash);
      setTimeout(() => this.crashes.delete(crash), CRASH_MEMORY_MS).unref();
      life.abort(ending);
    };
    void died.then((how) => {
      record(new Crash(`it crashed (${[how, oneLine(complaint, 200)].filter((part) => part !== "").join(": ")})`));
    });
    void failed.then((why) => record(new ToolError(why)));
    const stall = (): void => {
      const why = "it stopped making progress";
      life.abort(new Crash(why));
      fail(why);
    };
    return { alive: life.signal, stall };
  }
}

function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}
