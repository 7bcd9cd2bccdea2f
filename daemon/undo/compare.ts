import type { Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isTemporary } from "../../tools/changes/disk.ts";
import { LARGEST_WHOLE_FILE } from "../../tools/changes/overlay.ts";
import { sameBytes } from "../../tools/file-change.ts";
import { forEachInStretches } from "../../tools/pace.ts";
import { stampOf } from "../../tools/stamp.ts";
import { hasStrayBytes, withStrayBytesShown } from "../../tools/text/lossless-text.ts";
import type { CapturedEntry } from "../store/journal/journal.ts";
import { readIfPossible, statIfPossible } from "./scan/disk.ts";
import { kindAt } from "./scan/listing.ts";
import type { Repository } from "./scan/repository.ts";
import { driftFrom, type FileState, type Snapshot } from "./snapshot.ts";

const MOST_FILES = 5000;
const MOST_BYTES = 48 * 2 ** 20;
const CLOCK_TICK_MS = 10;
const MOST_NAMED = 8;

interface Suspect {
  path: string;
  real: string;
  was: FileState | undefined;
  now: Stats | undefined;
}

/**
 * What changed since the snapshot, and in `gap` what of that cannot be taken back.
 * `refusal` gives the reason, if there is one, to leave a file out.
 */
export async function changesSince(
  snapshot: Snapshot,
  repository: Repository,
  refusal: (real: string) => string | undefined,
): Promise<{ entries: CapturedEntry[]; gap?: string }> {
  const { suspects, ignored } = await findSuspects(snapshot, repository);
  const left = new Map<string, string[]>(ignored.length > 0 ? [["ignored by git", ignored]] : []);
  const leave = ({ path, was, now }: Suspect, reason: string): void => {
    if (was?.stamp === stampOf(now)) return;
    if (!left.get(reason)?.push(path)) left.set(reason, [path]);
  };

  const room = { files: MOST_FILES, bytes: MOST_BYTES };
  const wanted = suspects.filter((suspect) => {
    room.bytes -= fits(suspect) ? (suspect.was?.size ?? 0) + (suspect.now?.size ?? 0) : 0;
    const isOver = --room.files < 0 || room.bytes < 0 || !fits(suspect);
    const misnamed = hasStrayBytes(suspect.path) ? "the name is not UTF-8" : undefined;
    const reason = misnamed ?? refusal(suspect.real) ?? (isOver ? "too large, or no plain file" : undefined);
    if (reason) leave(suspect, reason);
    return !reason;
  });
  const blobs = await repository.blobs(
    wanted.flatMap(({ was }) => (typeof was?.content === "string" ? was.content : [])),
  );

  const captured = new Map<Suspect, CapturedEntry>();
  const isNew = (stats: Stats | undefined): boolean => (stats?.birthtimeMs ?? 0) >= snapshot.startedAt - CLOCK_TICK_MS;
  const madeFolder = (real: string): string | undefined => {
    const parent = dirname(real);
    return parent !== repository.root && isNew(statIfPossible(parent)) ? (madeFolder(parent) ?? parent) : undefined;
  };
  await forEachInStretches(wanted, (suspect) => {
    const { real, was, now } = suspect;
    const before = was ? (typeof was.content === "string" ? blobs.get(was.content) : was.content) : null;
    const after = now ? readIfPossible(real) : null;
    if (before === undefined || after === undefined) return leave(suspect, "unreadable");
    if (sameBytes(before, after) && was?.mode === now?.mode) return;
    const entry = { real, before, after, mode: was?.mode, modeAfter: now?.mode };
    captured.set(suspect, { ...entry, madeFolder: was ? undefined : madeFolder(real) });
  });

  // Undo would destroy a file that was moved here from somewhere that it cannot be put back.
  const restorable = new Set([...captured.keys()].map(({ was }) => was?.inode));
  const isAnyLost = suspects.some((suspect) => !suspect.now && !captured.has(suspect));
  for (const suspect of captured.keys()) {
    const { was, now } = suspect;
    if (!now || restorable.has(now.ino)) continue;
    const isOlderThanCommand = now.birthtimeMs > 0 && !isNew(now);
    if (!isOlderThanCommand && (was || !isAnyLost)) continue;
    captured.delete(suspect);
    leave(suspect, "perhaps moved here");
  }
  const gaps = [...left].map(([reason, paths]) => `${someOf(paths)} (${reason})`);
  return { entries: [...captured.values()], gap: gaps.length > 0 ? `its changes to ${gaps.join("; ")}.` : undefined };
}

async function findSuspects(
  snapshot: Snapshot,
  repository: Repository,
): Promise<{ suspects: Suspect[]; ignored: string[] }> {
  const { listing, states } = snapshot;
  const suspects: Suspect[] = [];
  const ignored: string[] = [];
  const stateOf = (path: string): FileState | undefined => states[listing.files.get(path) ?? -1];
  // A file that is no longer ignored, or no longer in a repository of its own, only looks new.
  const wasHidden = (path: string): boolean =>
    path !== "." &&
    (listing.ignored.has(path) ||
      (listing.ignored.has(`${path}/`) && !listing.folders.has(`${path}/`)) ||
      stateOf(`${path}/`) !== undefined ||
      wasHidden(dirname(path)));
  const consider = (path: string): void => {
    const real = join(repository.root, path);
    const [was, now] = [stateOf(path), statIfPossible(real)];
    const isNoNews = was ? was.content === undefined && was.stamp === stampOf(now) : !now || wasHidden(path);
    if (!isNoNews && !isTemporary(basename(path))) suspects.push({ path, real, was, now });
  };

  const { changed, isListingStale } = await driftFrom(snapshot, repository);
  await forEachInStretches(changed, (place) => {
    const [path, kind] = [listing.paths[place] as string, kindAt(listing, place)];
    if (kind === "file") consider(path);
    if (kind !== "ignored") return;
    if ((states[place]?.stamp ?? stampOf(undefined)) !== stampOf(statIfPossible(join(repository.root, path))))
      ignored.push(path);
  });
  await forEachInStretches(isListingStale ? (await repository.files()).paths : [], (path) => {
    if (!listing.files.has(path)) consider(path);
  });
  return { suspects, ignored };
}

function fits({ was, now }: Suspect): boolean {
  return (!was || was.content !== undefined) && (!now || (now.isFile() && now.size <= LARGEST_WHOLE_FILE));
}

function someOf(paths: string[]): string {
  const more = paths.length - MOST_NAMED;
  return paths.slice(0, MOST_NAMED).map(withStrayBytesShown).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
