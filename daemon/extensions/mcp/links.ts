import type { ProcessLedger } from "../../../tools/programs/processes.ts";
import { Pool } from "../../processes/pool.ts";
import type { Link } from "./link.ts";
import type { Remote, Target } from "./target.ts";
import type { Tokens } from "./tokens.ts";

const MOST_PROCESSES = 32;
const IDLE_MS = 10 * 60_000;

type Work<Result> = (link: Link) => Promise<Result>;

interface RemoteEntry {
  link: Promise<Link>;
  users: number;
  idleTimer?: NodeJS.Timeout;
}

/** The daemon's open MCP servers. Each is opened on first use, again after a fault, and closed when idle. */
export class McpLinks {
  private readonly processes: Pool<Link>;
  private readonly remotes = new Map<string, RemoteEntry>();

  constructor(
    ledger: ProcessLedger,
    private readonly tokens: Tokens,
  ) {
    this.processes = new Pool({
      ledger,
      most: MOST_PROCESSES,
      idleMs: IDLE_MS,
      connect: async (process) => (await import("./connect.ts")).connectProcess(process),
    });
  }

  /** Work that fails is never tried again, since it may have had its effect. `signal` tells that it was given up. */
  use<Result>(target: Target, signal: AbortSignal, work: Work<Result>): Promise<Result> {
    if ("remote" in target) return this.useRemote(target.remote, signal, work);
    return this.processes.use(target.startup, (link) =>
      work(link).catch((error: unknown) => {
        throw link.fault() ? new Error(link.fault()) : error;
      }),
    );
  }

  close(): Promise<void> {
    return this.processes.close();
  }

  private async useRemote<Result>(remote: Remote, signal: AbortSignal, work: Work<Result>): Promise<Result> {
    const key = JSON.stringify(remote);
    const open = async (): Promise<Link> => (await import("./connect.ts")).connectRemote(remote, this.tokens, forget);
    const entry: RemoteEntry = this.remotes.get(key) ?? { link: open(), users: 0 };
    const isCurrent = (): boolean => this.remotes.get(key) === entry;
    const forget = (): void => void (isCurrent() && this.remotes.delete(key));
    const close = (): void => {
      forget();
      entry.link.then(({ client }) => client.close()).catch(() => {});
    };
    this.remotes.set(key, entry);
    clearTimeout(entry.idleTimer);
    entry.users++;
    try {
      return await work(await entry.link);
    } catch (error) {
      // The server may have restarted and forgotten this connection. Calls that are under way on it may finish.
      const link = await entry.link.catch(() => undefined);
      if (!link || !signal.aborted) forget();
      const fault = link?.fault();
      throw fault ? new Error(fault) : error;
    } finally {
      if (--entry.users === 0) entry.idleTimer = setTimeout(close, isCurrent() ? IDLE_MS : 1000).unref();
    }
  }
}
