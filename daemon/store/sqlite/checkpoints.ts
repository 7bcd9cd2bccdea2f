import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { onlyAnswer } from "../../../tools/only-answer.ts";

const QUIET_MS = 200;
/** In pages. It bounds the write-ahead log of a daemon that is never quiet. */
const AUTOMATIC = "wal_autocheckpoint = 4000";

/** Moves the write-ahead log into the database. That waits for the disk, so it is done in a pause or in a thread. */
export class Checkpoints {
  private readonly timer = setTimeout(() => this.whenQuiet(), QUIET_MS).unref();
  private isLarge = false;
  private running: Promise<void> | undefined;

  constructor(private readonly sqlite: Sqlite.Database) {
    sqlite.pragma(AUTOMATIC);
  }

  afterCommit(): void {
    if (!this.isLarge) this.timer.refresh();
  }

  /** For a write of megabytes, whose checkpoint would hold up every session. */
  beforeLargeWrite(): void {
    this.sqlite.pragma("wal_autocheckpoint = 0");
    this.afterCommit();
    this.isLarge = true;
  }

  /**
   * For a long run of small writes, between two of them. It waits for a thread that is at work, since whatever is
   * written meanwhile has to be moved by the daemon's own.
   */
  async duringLargeWrite(): Promise<void> {
    await this.running;
    this.beforeLargeWrite();
  }

  /** For a steady writer, while there is still little to move. A large write is left to its thread. */
  early(): void {
    if (!this.isLarge && !this.running) this.now();
  }

  now(): void {
    try {
      this.sqlite.pragma("wal_checkpoint(PASSIVE)");
    } catch {
      // Everything is still in the write-ahead log, and the next write reports what is wrong with the disk.
    }
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private whenQuiet(): void {
    if (this.running) this.timer.refresh();
    else if (this.isLarge) this.running = this.inThread();
    else this.now();
  }

  private async inThread(): Promise<void> {
    this.isLarge = false;
    const { Worker } = await import("node:worker_threads");
    const worker = new Worker(join(import.meta.dirname, "checkpoint-worker.cjs"), { workerData: this.sqlite.name });
    // If the thread fails, the next automatic checkpoint does its work.
    await onlyAnswer(worker).catch(() => {});
    this.running = undefined;
    if (this.isLarge || !this.sqlite.open) return;
    this.sqlite.pragma(AUTOMATIC);
    // The log starts over only once all of it is moved, which takes the little that was written meanwhile.
    this.now();
  }
}
