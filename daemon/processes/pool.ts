import { hash } from "node:crypto";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../protocol/environment.ts";
import { Folder } from "../../tools/folder.ts";
import { pace } from "../../tools/programs/pace.ts";
import { endProcesses, type ProcessLedger } from "../../tools/programs/processes.ts";
import { launch, OPEN_STDIN } from "../../tools/programs/run-command.ts";
import type { Pipes, Startup } from "../../tools/programs/warm.ts";

/** How long a process has to finish by itself once its stdin is closed. */
const GRACE_MS = 500;
/** Shells change these from one command to the next, and each difference would start another process. */
const VOLATILE = ["_", "OLDPWD", "PWD", "SHLVL"];

export type { Startup };

export interface PooledProcess extends Pipes {
  /** The pool keeps it flowing. `stdout` must be read. */
  stderr: Readable;
  /** Its exit code or signal, if it ends before the pool lets it go. */
  died: Promise<number | string>;
  /** The reason, if `fail` ended it. */
  failed: Promise<string>;
}

export interface PoolOptions<Client> {
  ledger: ProcessLedger;
  /** With this many, the longest unused makes room; if all are in use, `use` fails. */
  most: number;
  idleMs: number;
  /** Makes what callers talk to, once for each process. */
  connect(process: PooledProcess, startup: Startup): Client | Promise<Client>;
}

interface Entry<Client> {
  client: Promise<Client>;
  end(): Promise<void>;
  users: number;
  idleTimer?: NodeJS.Timeout;
}

export function keyOf({ program, args, cwd, env, sandbox }: Startup): string {
  return hash("sha256", JSON.stringify([program, args, cwd, lasting(env).sort(), sandbox]));
}

function lasting(env: Env): [string, Env[string]][] {
  return Object.entries(env).filter(([name]) => !VOLATILE.includes(name));
}

/** Warm processes, keyed by what they were started with: started on first use, and ended when idle. */
export class Pool<Client> {
  /** The longest unused first. */
  private readonly entries = new Map<string, Entry<Client>>();
  private readonly endings = new Set<Promise<void>>();
  private readonly closing = new AbortController();

  constructor(private readonly options: PoolOptions<Client>) {}

  get size(): number {
    return this.entries.size;
  }

  has(startup: Startup): boolean {
    return this.entries.has(keyOf(startup));
  }

  /** The process is not evicted while `work` runs. */
  async use<Result>(startup: Startup, work: (client: Client) => Promise<Result>): Promise<Result> {
    const key = keyOf(startup);
    const entry = this.entries.get(key) ?? this.start(key, startup);
    this.entries.delete(key);
    this.entries.set(key, entry);
    clearTimeout(entry.idleTimer);
    entry.users++;
    try {
      return await work(await entry.client);
    } finally {
      if (--entry.users === 0) entry.idleTimer = setTimeout(() => this.evict(key, entry), this.options.idleMs).unref();
    }
  }

  /** Ends a process even if it is in use. The next use starts another. */
  drop(startup: Startup): void {
    this.evict(keyOf(startup));
  }

  async close(): Promise<void> {
    this.closing.abort();
    for (const key of this.entries.keys()) this.evict(key);
    await Promise.all(this.endings);
  }

  private start(key: string, startup: Startup): Entry<Client> {
    const { ledger, most, connect } = this.options;
    if (this.entries.size >= most) {
      const [unused] = [...this.entries].find(([, { users }]) => users === 0) ?? [];
      if (!unused) throw new Error(`All ${most} processes are in use.`);
      this.evict(unused);
    }
    const env = Object.fromEntries(lasting(startup.env));
    const host = {
      folder: new Folder(startup.cwd, undefined),
      env,
      signal: this.closing.signal,
      processes: ledger,
      sandbox: startup.sandbox,
    };
    // Those that are still ending count towards the limit too.
    const launched = Promise.all(this.endings).then(async () => {
      const { child, identity, identified } = await launch({ ...startup, stdin: OPEN_STDIN }, host);
      const exited = new Promise<number | string>((resolve) => {
        child.once("exit", (code, signal) => resolve(code ?? String(signal)));
      });
      return { child, stdin: child.stdin as Writable, identity, identified, exited };
    });
    const entry: Entry<Client> = {
      users: 0,
      client: launched.then(({ child: { stdout, stderr }, stdin, exited }) => {
        const died = new Promise<number | string>((resolve) => {
          void exited.then((how) => this.evict(key, entry) && resolve(how));
        });
        let tell: (why: string) => void;
        const failed = new Promise<string>((resolve) => {
          tell = resolve;
        });
        const fail = (why: string): void => void (this.evict(key, entry) && tell(why));
        pace(stderr, { onFlood: () => fail("it flooded its stderr") });
        return connect({ stdin, stdout, stderr, died, failed, fail }, startup);
      }),
      async end() {
        const { child, stdin, identity, identified, exited } = await launched;
        stdin.end();
        await Promise.all([identified, Promise.race([exited, sleep(GRACE_MS)])]);
        await endProcesses([identity]);
        // A process that got away may still hold the pipes.
        for (const pipe of [stdin, child.stdout, child.stderr]) pipe.destroy();
        ledger.forget(identity.token);
      },
    };
    entry.client.catch(() => this.evict(key, entry));
    return entry;
  }

  /** False if it had already left the pool. */
  private evict(key: string, entry = this.entries.get(key)): boolean {
    if (!entry || this.entries.get(key) !== entry) return false;
    this.entries.delete(key);
    clearTimeout(entry.idleTimer);
    // One that never started has nothing to end. Any other stays in the ledger, which is swept at exit and at start.
    const ending = entry.end().catch(() => {});
    this.endings.add(ending);
    void ending.then(() => this.endings.delete(ending));
    return true;
  }
}
