import { statSync } from "node:fs";
import { messageOf } from "../../protocol/errors.ts";
import { type FileChange, sameBytes } from "../file-change.ts";
import { realPathOf } from "../folder.ts";
import { forEachInStretches } from "../pace.ts";
import { isSettled, stampOf } from "../stamp.ts";
import { ToolError } from "../tool.ts";
import { missingFolder, putFile, stageFile, sweep } from "./disk.ts";
import { readWhole } from "./overlay.ts";

/** A larger change set is staged, since waiting for the disk would hold up other sessions. */
const AT_ONCE = { files: 3, bytes: 2 ** 20 };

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
  /** Throws if the set is no longer wanted. It is called before `begin`, and again if others were served since. */
  confirm?(): void;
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
      const isSmall = fitsAtOnce(changes);
      const stamps = new Map<FileChange, string>();
      const entries = isSmall ? changes.map(entryFor) : await survey(changes, stamps);
      journal.confirm?.();
      const record = journal.begin(entries);
      let isBegun = false;
      try {
        const puts = isSmall ? changes.map(putAtOnce) : await stage(changes, stamps);
        if (!isSmall) journal.confirm?.();
        // Nobody is served from the first of these to the last, so no client sees half of the set.
        isBegun = true;
        for (const put of puts) put();
        await verify?.();
        record.keep();
      } catch (error) {
        const stuck = isBegun ? revert(entries) : unstage(entries);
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

function fitsAtOnce(changes: FileChange[]): boolean {
  const bytes = changes.reduce((sum, { after }) => sum + (after?.length ?? 0), 0);
  return changes.length <= AT_ONCE.files && bytes <= AT_ONCE.bytes;
}

function putAtOnce({ place, after, mode }: FileChange): () => void {
  return () => putFile(place.real, after, mode);
}

function hasMoved({ place, before }: FileChange): boolean {
  return realPathOf(place.real) !== place.real || !sameBytes(readWhole(place), before);
}

function entryFor(change: FileChange): JournalEntry {
  const { place, before, after } = change;
  const { real } = place;
  if (hasMoved(change)) {
    throw new FileMoved(`${place.shown} keeps changing while it is being edited. Nothing was written; try again.`);
  }
  return { real, before, after, mode: before ? statSync(real).mode : undefined, madeFolder: missingFolder(real) };
}

/** Makes the entries of a large set, and notes the stamps that will show whether their files have moved since. */
async function survey(changes: FileChange[], stamps: Map<FileChange, string>): Promise<JournalEntry[]> {
  const entries: JournalEntry[] = [];
  await forEachInStretches(changes, (change) => {
    const stats = statSync(change.place.real, { throwIfNoEntry: false });
    if (stats && isSettled(stats)) stamps.set(change, stampOf(stats));
    entries.push(entryFor(change));
  });
  return entries;
}

/** Returns the last step of each file. They must be taken before anybody else is served. */
async function stage(changes: FileChange[], stamps: Map<FileChange, string>): Promise<(() => void)[]> {
  const puts: (() => void)[] = [];
  for (const { place, after, mode } of changes) puts.push(await stageFile(place.real, after, mode));
  for (const change of changes) {
    const { real, shown } = change.place;
    if (stamps.get(change) === stampOf(statSync(real, { throwIfNoEntry: false })) || !hasMoved(change)) continue;
    throw new ToolError(`${shown} changed while it was being edited. Nothing was written; try again.`);
  }
  return puts;
}

/** For a set of which no file has been replaced. */
function unstage(entries: JournalEntry[]): Stuck[] {
  for (const { real, madeFolder } of entries.toReversed()) {
    try {
      sweep(real, madeFolder);
    } catch {
      // The file itself is as it was, and its next write removes the temporary one.
    }
  }
  return [];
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
