import { closeSync, openSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { HearthError, isStorageError, messageOf, systemCode } from "../../../protocol/errors.ts";
import { makeWay } from "../../../tools/pace.ts";
import { Checkpoints } from "./checkpoints.ts";

const BUSY_WAIT_MS = 8000;
const LARGE_BYTES = 1024 * 1024;
const SLICE_MS = 3;
const SLICES_OF_LARGE_WRITE = 10;
/** Sliced writes that follow each other this closely count as one, as the pieces of an import do. */
const SAME_WRITE_MS = 500;
const LOCK_POLL_MS = 25;
/** A lock can be taken just after any look at it, so a look this recent is as good as a new one. */
const STILL_FREE_MS = 1;
const RETRY_MS = 500;
const MOST_POSTPONED = 10_000;

export type Value = string | number | Buffer | null | undefined;

/** The SQLite connection. Statements are cached, and failures come out as errors that say what to do. */
export class Database {
  private readonly sqlite: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement<Value[]>>();
  private readonly checkpoints: Checkpoints;
  private readonly postponed: (() => void)[] = [];
  private retry: NodeJS.Timeout | undefined;
  private readonly sliced = { count: 0, at: -Infinity };
  private freeAt = -Infinity;
  private readonly inode: number;

  constructor(
    readonly path: string,
    migrationsFolder: string,
  ) {
    closeSync(openSync(path, "a", 0o600));
    this.inode = statSync(path).ino;
    this.sqlite = this.guard(() => new Sqlite(path, { timeout: BUSY_WAIT_MS }));
    this.checkpoints = this.guard(() => new Checkpoints(this.sqlite));
    this.guard(() => this.setUp(migrationsFolder));
  }

  run(sql: string, ...values: Value[]): number {
    if (!this.sqlite.inTransaction) this.requireInPlace();
    if (values.some((value) => Buffer.isBuffer(value) && value.length > LARGE_BYTES))
      this.checkpoints.beforeLargeWrite();
    return this.guard(() => Number(this.statement(sql).run(...values).lastInsertRowid));
  }

  row<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.guard(() => this.statement(sql).get(...values) as Row | undefined);
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.guard(() => this.statement(sql).all(...values) as Row[]);
  }

  /** Reads rows until `wanted` returns false, without loading the rest. */
  scan<Row>(sql: string, values: Value[], wanted: (row: Row) => boolean): void {
    this.guard(() => {
      for (const row of this.statement(sql).iterate(...values)) if (!wanted(row as Row)) return;
    });
  }

  /** Reads stored JSON. SQLite checks the shape of its pages and not the text in them, so damage can first show here. */
  parse<Parsed>(json: string): Parsed {
    try {
      return JSON.parse(json);
    } catch {
      throw damaged(this.path, "a record is not JSON; `hearth doctor` says if it is only one session's");
    }
  }

  transaction<Result>(work: () => Result): Result {
    if (this.sqlite.inTransaction) return work();
    if (this.postponed.length > 0) this.catchUp();
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      this.freeAt = performance.now();
      this.checkpoints.afterCommit();
      return result;
    } finally {
      if (this.sqlite.inTransaction) this.run("ROLLBACK");
    }
  }

  /** For a long run of small writes: many short checkpoints hold up other clients less than a long one. */
  checkpointEarly(): void {
    this.checkpoints.early();
  }

  /** Takes the steps of a long write in short transactions, with other clients served in between. */
  async inSlices(steps: Iterator<unknown>): Promise<void> {
    const slice = (): boolean => {
      const end = performance.now() + SLICE_MS;
      while (!steps.next().done) if (performance.now() > end) return true;
      return false;
    };
    if (performance.now() - this.sliced.at > SAME_WRITE_MS) this.sliced.count = 0;
    for (;;) {
      if (this.sliced.count >= SLICES_OF_LARGE_WRITE) await this.checkpoints.duringLargeWrite();
      await this.whenWritable();
      const start = performance.now();
      const hasMore = this.transaction(slice);
      this.sliced.at = performance.now();
      if (!hasMore) return;
      this.sliced.count++;
      await makeWay(start);
    }
  }

  /** Whether another program holds the write lock. */
  isLocked(): boolean {
    if (this.sqlite.inTransaction || performance.now() - this.freeAt < STILL_FREE_MS) return false;
    try {
      this.sqlite.exec("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ROLLBACK");
      this.freeAt = performance.now();
      return false;
    } catch (error) {
      // Any other failure is for the write itself to report.
      return systemCode(error)?.startsWith("SQLITE_BUSY") ?? false;
    } finally {
      this.sqlite.exec(`PRAGMA busy_timeout = ${BUSY_WAIT_MS}`);
    }
  }

  /**
   * Resolves once no other program holds the write lock. SQLite would wait for the lock on the daemon's only thread, so
   * whatever is about to write after a pause waits here first. Without a signal, it gives up when SQLite would.
   */
  async whenWritable({ signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const deadline = Date.now() + BUSY_WAIT_MS;
    while (this.isLocked()) {
      if (!signal && Date.now() > deadline) throw busy(this.path);
      signal?.throwIfAborted();
      await sleep(LOCK_POLL_MS);
    }
  }

  /** For a write that nobody waits for. If it cannot be made now, it is made as soon as it can be, ahead of later ones. */
  eventually(work: () => void): void {
    if (this.postponed.length < MOST_POSTPONED) this.postponed.push(work);
    this.catchUp();
  }

  get hasPostponed(): boolean {
    return this.postponed.length > 0;
  }

  /** For a write that only spares later work. Returns whether it was made. */
  ifPossible(work: () => void): boolean {
    const isNested = this.sqlite.inTransaction;
    try {
      if (this.isLocked()) return false;
      this.transaction(work);
      return true;
    } catch (error) {
      // The transaction around it may have been rolled back, and must not go on.
      if (!isNested && isStorageError(error)) return false;
      throw error;
    }
  }

  close(): void {
    this.catchUp();
    clearTimeout(this.retry);
    this.checkpoints.stop();
    // SQLite itself leaves the write-ahead log behind if the file was moved.
    this.checkpoints.now();
    this.sqlite.close();
  }

  private catchUp(): void {
    clearTimeout(this.retry);
    const due = this.postponed.splice(0);
    try {
      while (due[0] && this.ifPossible(due[0])) due.shift();
    } finally {
      this.postponed.unshift(...due);
    }
    if (this.postponed.length > 0) this.retry = setTimeout(() => this.catchUp(), RETRY_MS).unref();
  }

  /** SQLite would go on writing to a file that the next daemon will not find. */
  private requireInPlace(): void {
    if (statSync(this.path, { throwIfNoEntry: false })?.ino === this.inode) return;
    this.checkpoints.now();
    throw new HearthError(
      "StorageFailed",
      `${this.path} was moved, replaced or deleted while the daemon had it open, so nothing more is saved. ` +
        "Put it back, or run `hearth daemon stop` to go on with what is there now.",
    );
  }

  private statement(sql: string): Sqlite.Statement<Value[]> {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare<Value[]>(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private setUp(migrationsFolder: string): void {
    const migrations = readdirSync(migrationsFolder).sort();
    const version = Number(this.sqlite.pragma("user_version", { simple: true }));
    if (version > migrations.length) {
      throw new HearthError(
        "StorageFailed",
        `${this.path} was written by a newer Hearth (format ${version}; this one knows ${migrations.length}). ` +
          "It has not been touched. Upgrade Hearth, or set HEARTH_HOME to another folder.",
      );
    }
    // NORMAL loses nothing when the process is killed. A power cut can lose the last moments but corrupts nothing.
    this.sqlite.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
      PRAGMA cache_size = -2000; PRAGMA journal_size_limit = 8388608`);
    for (const [index, name] of migrations.entries()) {
      if (index < version) continue;
      const sql = readFileSync(join(migrationsFolder, name), "utf8");
      this.transaction(() => this.sqlite.exec(`${sql};\nPRAGMA user_version = ${index + 1}`));
    }
  }

  private guard<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw explain(error, this.path);
    }
  }
}

/** Reads every page without changing any, and fails if the file is damaged. A daemon may be using it. */
export function checkDatabaseFile(path: string): void {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = new Sqlite(path, { readonly: true, timeout: BUSY_WAIT_MS });
    const verdict = String(sqlite.pragma("quick_check(1)", { simple: true }));
    if (verdict !== "ok") throw damaged(path, verdict);
    const hasTables = sqlite.pragma("user_version", { simple: true }) !== 0;
    const sql = "SELECT DISTINCT session_id FROM events WHERE NOT json_valid(json)";
    const ids = hasTables ? sqlite.prepare(sql).pluck().all() : [];
    if (ids.length > 0)
      throw new HearthError(
        "StorageFailed",
        `${path} is damaged, but only in these sessions: ${ids.join(", ")}. Restore a backup, or give each up with ` +
          "`hearth session delete ID`.",
      );
  } catch (error) {
    throw explain(error, path);
  } finally {
    sqlite?.close();
  }
}

function busy(path: string): HearthError {
  return new HearthError("StorageBusy", `Another program holds the write lock of ${path}. Close it and try again.`);
}

function damaged(path: string, sign: string): HearthError {
  return new HearthError(
    "StorageFailed",
    `${path} is damaged (${sign}) and has been left as it is. Run \`hearth daemon stop\`, then ` +
      "restore a backup, salvage it with sqlite3's `.recover`, or move it aside to start afresh.",
  );
}

function explain(error: unknown, path: string): unknown {
  switch (/^SQLITE_([A-Z]+)/.exec(systemCode(error) ?? "")?.[1]) {
    case "BUSY":
      return busy(path);
    case "FULL":
    case "IOERR":
    case "READONLY":
    case "CANTOPEN":
      return new HearthError(
        "StorageFailed",
        `Cannot write ${path} (${messageOf(error)}). What was saved is safe. ` +
          "Check that its disk has free space and is writable, then try again.",
      );
    case "CORRUPT":
    case "NOTADB":
      return damaged(path, messageOf(error));
    default:
      return error;
  }
}
