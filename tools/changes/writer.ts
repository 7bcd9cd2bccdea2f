import { statSync } from "node:fs";
import { messageOf } from "../../protocol/errors.ts";
import { type FileChange, sameBytes } from "../file-change.ts";
import { realPathOf } from "../folder.ts";
import { ToolError } from "../tool.ts";
import { missingFolder, putFile, sweep } from "./disk.ts";
import { readWhole } from "./overlay.ts";

/** All that it takes to put one file back. */
export interface JournalEntry {
  real: string;
  before: Buffer | null;
  after: Buffer | null;
  mode: number | undefined;
  madeFolder: string | undefined;
}

/** Durable memory of a change set. A set that was begun and never settled is reverted at the next start. */
export interface Journal {
  begin(entries: JournalEntry[]): {
    keep(): void;
    /** The set was taken back, but for these files. This never throws. */
    fail(stuck: Stuck[]): void;
  };
}

/** A file that could not be put back. */
export interface Stuck {
  real: string;
  reason: string;
}

export function describeStuck(stuck: Stuck[]): string {
  return stuck.map(({ real, reason }) => `${real} (${reason})`).join("; ");
}

/** A file is no longer what the change was prepared from. Nothing was written. */
export class FileMoved extends ToolError {}

/** The only code that changes a workspace's files. */
export class Writer {
  private readonly locks = new Map<string, Promise<void>>();

  /** Applies all of the changes or none. If `verify` throws, they are taken back. */
  async commit(changes: FileChange[], journal: Journal, verify?: () => Promise<void>): Promise<void> {
    const unlock = await this.lock(changes.map((change) => change.place.real));
    try {
      const entries = changes.map(entryFor);
      const record = journal.begin(entries);
      try {
        for (const change of changes) putFile(change.place.real, change.after, change.mode);
        await verify?.();
        record.keep();
      } catch (error) {
        const stuck = revert(entries);
        record.fail(stuck);
        throw stuck.length > 0 ? new ToolError(`${messageOf(error)}\nNot put back: ${describeStuck(stuck)}`) : error;
      }
    } finally {
      unlock();
    }
  }

  /** Queues for all of the paths in one step, so two change sets cannot each hold what the other needs. */
  private async lock(paths: string[]): Promise<() => void> {
    const earlier = paths.map((path) => this.locks.get(path));
    let release = (): void => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    for (const path of paths) this.locks.set(path, held);
    await Promise.all(earlier);
    return () => {
      for (const path of paths) if (this.locks.get(path) === held) this.locks.delete(path);
      release();
    };
  }
}

function entryFor({ place, before, after }: FileChange): JournalEntry {
  const { real } = place;
  if (realPathOf(real) !== real || !sameBytes(readWhole(place), before)) {
    throw new FileMoved(`${place.shown} keeps changing while it is being edited. Nothing was written; try again.`);
  }
  return { real, before, after, mode: before ? statSync(real).mode : undefined, madeFolder: missingFolder(real) };
}

/** Takes back a change set that may be partly applied. Returns the files that it had to leave. */
export function revert(entries: JournalEntry[]): Stuck[] {
  const stuck: Stuck[] = [];
  for (const entry of entries.toReversed()) {
    const { real, before } = entry;
    try {
      const now = readWhole({ real, shown: real });
      if (!sameBytes(now, before)) {
        if (!isOwnWrite(now, entry)) throw new Error("something else has changed it since");
        putFile(real, before, entry.mode);
      }
      sweep(real, entry.madeFolder);
    } catch (error) {
      stuck.push({ real, reason: messageOf(error) });
    }
  }
  return stuck;
}

/** A write in place that was cut short leaves the start of the new content and then the rest of the old. */
function isOwnWrite(now: Buffer | null, { before, after }: JournalEntry): boolean {
  if (!now || !before || !after) return sameBytes(now, after);
  if (now.equals(after)) return true;
  let written = 0;
  while (written < now.length && now[written] === after[written]) written++;
  return now.length >= before.length && now.subarray(written).equals(before.subarray(written));
}
