import type { Stats } from "node:fs";
import { basename } from "node:path";
import { LARGEST_WHOLE_FILE } from "../../tools/changes/overlay.ts";
import { forEachInStretches } from "../../tools/pace.ts";
import { stampOf } from "../../tools/stamp.ts";
import { lookInto, readIfPossible, statIfPossible } from "./scan/disk.ts";
import { kindAt, type Listing, list, realOf } from "./scan/listing.ts";
import { isBlob, type Repository } from "./scan/repository.ts";
import { StampTable } from "./scan/stamp-table.ts";

/** For one snapshot. The next goes on with the files that this left unread. */
const MOST_READ = 256 * 2 ** 20;
const MOST_HELD = 64 * 2 ** 20;

export interface FileState {
  stamp: string;
  inode: number;
  mode: number;
  size: number;
  /** The bytes, or the id of a blob that has them. Absent for what is too large, unreadable or no plain file. */
  content?: Buffer | string;
}

/** A repository's files before a command. Commands may share it, so it never changes. */
export interface Snapshot {
  startedAt: number;
  listing: Listing;
  /** By place in the listing. */
  states: (FileState | undefined)[];
  stamps: StampTable;
  /** How many bytes the states hold. */
  held: number;
}

/** How the disk may differ from a snapshot. */
export interface Drift {
  /** Places in the listing. */
  changed: number[];
  isListingStale: boolean;
}

/** Costs one stat of each file and folder. */
export async function driftFrom({ listing, states, stamps }: Snapshot, { root, user }: Repository): Promise<Drift> {
  const outdatesListing = (place: number): boolean => {
    const path = listing.paths[place] as string;
    const kind = kindAt(listing, place);
    if (kind === "setting" || basename(path) === ".gitignore") return true;
    if (kind === "ignored") return false;
    const stats = statIfPossible(realOf(root, path));
    if (kind === "file") return stats?.isDirectory() ?? false;
    const { digest } = lookInto(realOf(root, path));
    return !digest || digest !== listing.folders.get(path) || stats?.mode !== states[place]?.mode;
  };
  const drift = { changed: await stamps.changed(), isListingStale: user !== listing.user };
  await forEachInStretches(drift.changed, (place) => {
    drift.isListingStale ||= outdatesListing(place);
  });
  return drift;
}

/** Only what has changed since `earlier` is read, and git is asked only if its list of files may have changed. */
export async function takeSnapshot(
  repository: Repository,
  earlier: Snapshot | undefined,
  signal: AbortSignal,
): Promise<Snapshot> {
  const startedAt = Date.now();
  const drift = earlier && (await driftFrom(earlier, repository));
  if (earlier && drift && !drift.isListingStale) {
    if (drift.changed.length === 0) return { ...earlier, startedAt };
    const snapshot = { ...earlier, startedAt, states: earlier.states.slice(), stamps: earlier.stamps.copy() };
    await lookAt(drift.changed, snapshot, repository.root, signal);
    return snapshot;
  }

  const changed = new Set(drift?.changed);
  const hasSameSettings =
    earlier?.listing.user === repository.user &&
    !drift?.changed.some(
      (place) =>
        kindAt(earlier.listing, place) === "setting" && basename(earlier.listing.paths[place] as string) !== "index",
    );
  const listing = await list(repository, hasSameSettings ? earlier.listing.settings : undefined);
  const stamps = await StampTable.of(listing.paths, (path) => realOf(repository.root, path));
  const snapshot: Snapshot = { startedAt, listing, stamps, states: new Array(listing.paths.length), held: 0 };
  const unknown: number[] = [];
  await forEachInStretches(listing.paths.keys(), (place) => {
    const before =
      kindAt(listing, place) === "file" ? earlier?.listing.files.get(listing.paths[place] as string) : undefined;
    if (!earlier || before === undefined || changed.has(before)) return void unknown.push(place);
    setState(snapshot, place, earlier.states[before]);
    stamps.takeOver(place, earlier.stamps, before);
  });
  await lookAt(unknown, snapshot, repository.root, signal);
  // What changed while git was listing may be missing from its answer, though the digest has it.
  for (const place of unknown.filter((each) => kindAt(listing, each) === "folder" && !stamps.has(each)))
    listing.folders.set(listing.paths[place] as string, undefined);
  return snapshot;
}

/** Fills these places of a snapshot that is being made. */
async function lookAt(places: number[], snapshot: Snapshot, root: string, signal: AbortSignal): Promise<void> {
  const { listing, stamps } = snapshot;
  let unread = MOST_READ;
  const contentOf = (place: number, real: string, stats: Stats): FileState["content"] => {
    const blob = listing.blobs[place];
    const canHold = snapshot.held + stats.size <= MOST_HELD;
    if (!stats.isFile() || stats.size > LARGEST_WHOLE_FILE || !(blob || canHold)) return undefined;
    if (stats.size > unread) return void stamps.forget(place);
    unread -= stats.size;
    const bytes = readIfPossible(real);
    if (bytes && blob && isBlob(bytes, blob)) return blob;
    return canHold ? bytes : undefined;
  };
  await forEachInStretches(places, (place) => {
    signal.throwIfAborted();
    const real = realOf(root, listing.paths[place] as string);
    const stats = statIfPossible(real);
    stamps.set(place, stats, Math.max(listing.at, snapshot.startedAt));
    setState(snapshot, place, undefined);
    if (!stats) return;
    const content = kindAt(listing, place) === "file" ? contentOf(place, real, stats) : undefined;
    setState(snapshot, place, { stamp: stampOf(stats), inode: stats.ino, mode: stats.mode, size: stats.size, content });
  });
}

function setState(snapshot: Snapshot, place: number, state: FileState | undefined): void {
  const heldBy = (each: FileState | undefined): number => (Buffer.isBuffer(each?.content) ? each.size : 0);
  snapshot.held += heldBy(state) - heldBy(snapshot.states[place]);
  snapshot.states[place] = state;
}
