import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { LARGEST_WHOLE_FILE } from "../../tools/changes/overlay.ts";
import { isSettled, stampOf } from "../../tools/stamp.ts";
import { encodeLossless, hasStrayBytes } from "../../tools/text/lossless-text.ts";
import { isBlob, type Repository } from "./repository.ts";

const MOST_FILES = 50_000;
const MOST_READ = 256 * 2 ** 20;
const MOST_HELD = 64 * 2 ** 20;
const LONGEST_STRETCH_MS = 10;

export interface FileState {
  stamp: string;
  isSettled: boolean;
  inode: number;
  mode: number;
  size: number;
  /** The bytes, or the id of a blob that has them. Absent for what is too large, unreadable or no plain file. */
  content?: Buffer | string;
}

/** A repository's files before a command, by their paths from its root. */
export interface Snapshot {
  startedAt: number;
  files: Map<string, FileState>;
  /** The stamps of ignored files and folders. */
  ignored: Map<string, string>;
}

/** Only the files whose stamps differ from those in `earlier` are read. */
export async function takeSnapshot(
  repository: Repository,
  earlier: Snapshot | undefined,
  signal: AbortSignal,
): Promise<Snapshot> {
  const startedAt = Date.now();
  const [listed, ignored, stale] = await Promise.all([
    repository.files(),
    repository.ignored(),
    staleFiles(earlier, repository.root),
  ]);
  if (listed.size + ignored.length > MOST_FILES) throw new Error("the repository has over 50,000 files");
  const snapshot: Snapshot = { startedAt, files: new Map(), ignored: new Map() };
  const room = { read: MOST_READ, held: MOST_HELD };

  const contentOf = (real: string, stats: Stats, blob: string | undefined): FileState["content"] => {
    if (!stats.isFile() || stats.size > Math.min(LARGEST_WHOLE_FILE, room.read, blob ? room.read : room.held)) return;
    room.read -= stats.size;
    const bytes = readIfPossible(real);
    if (bytes && blob && isBlob(bytes, blob)) return blob;
    return stats.size <= room.held ? bytes : undefined;
  };
  await forEachInStretches(listed, ([path, blob]) => {
    signal.throwIfAborted();
    let state = earlier?.files.get(path);
    if (!state || stale.has(path)) {
      const real = join(repository.root, path);
      const stats = statIfPossible(real);
      if (!stats) return;
      const { ino: inode, mode, size } = stats;
      state = {
        stamp: stampOf(stats),
        isSettled: isSettled(stats),
        inode,
        mode,
        size,
        content: contentOf(real, stats, blob),
      };
    }
    if (Buffer.isBuffer(state.content)) room.held -= state.size;
    snapshot.files.set(path, state);
  });
  await forEachInStretches(ignored, (path) => {
    snapshot.ignored.set(path, stampOf(statIfPossible(join(repository.root, path))));
  });
  return snapshot;
}

/** The files that may no longer be as the snapshot has them. It needs no list from git, so it can run while git does. */
export async function staleFiles(snapshot: Snapshot | undefined, root: string): Promise<Set<string>> {
  const stale = new Set<string>();
  await forEachInStretches(snapshot?.files ?? [], ([path, was]) => {
    // `join` would tidy each path, which is slow and changes nothing here.
    if (!was.isSettled || was.stamp !== stampOf(statIfPossible(`${root}/${path}`))) stale.add(path);
  });
  return stale;
}

/** Synchronous file calls are several times cheaper, so they are used in stretches that let other sessions in between. */
export async function forEachInStretches<Item>(items: Iterable<Item>, use: (item: Item) => void): Promise<void> {
  let start = performance.now();
  for (const item of items) {
    use(item);
    if (performance.now() - start < LONGEST_STRETCH_MS) continue;
    await setImmediate();
    start = performance.now();
  }
}

export function statIfPossible(real: string): Stats | undefined {
  try {
    return lstatSync(hasStrayBytes(real) ? encodeLossless(real, "utf-8") : real, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function readIfPossible(real: string): Buffer | undefined {
  try {
    return readFileSync(real);
  } catch {
    return undefined;
  }
}
