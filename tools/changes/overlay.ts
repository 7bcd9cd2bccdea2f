import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { type FileChange, type FileView, sameBytes } from "../file-change.ts";
import type { Place } from "../folder.ts";
import { type SeenFiles, versionOf } from "../seen-files.ts";
import { ToolError } from "../tool.ts";

/** Larger files are read as a stream and cannot be changed, since a change holds both versions in memory. */
export const LARGEST_WHOLE_FILE = 16 * 1024 * 1024;

/** Holds the changes of one stage over the disk. */
export class Overlay implements FileView {
  /** Every place that `read` was asked for, in order. */
  readonly reads: Place[] = [];
  private readonly staged = new Map<string, FileChange>();
  /** The folders that new files lie in. */
  private readonly folders = new Set<string>();

  constructor(private readonly seen: SeenFiles) {}

  read(place: Place): Buffer | null {
    this.reads.push(place);
    const change = this.staged.get(place.real);
    return change ? change.after : readWhole(place);
  }

  isStaged(place: Place): boolean {
    return this.staged.has(place.real);
  }

  isStale(place: Place): boolean {
    const seen = this.seen.get(place.real);
    if (seen === undefined) return false;
    const change = this.staged.get(place.real);
    return seen !== versionOf(change ? change.before : readWhole(place));
  }

  stage(change: FileChange): void {
    if (change.before === null) this.claimFolders(change.place);
    const earlier = this.staged.get(change.place.real);
    this.staged.set(change.place.real, earlier ? { ...earlier, ...change, before: earlier.before } : change);
  }

  changes(): FileChange[] {
    return [...this.staged.values()].filter((change) => !sameBytes(change.before, change.after));
  }

  private claimFolders({ real, shown }: Place): void {
    let clashes = this.folders.has(real);
    for (let folder = dirname(real); folder !== dirname(folder); folder = dirname(folder)) {
      clashes ||= Boolean(this.staged.get(folder)?.after);
      this.folders.add(folder);
    }
    if (clashes) throw new ToolError(`With ${shown}, one path would be both a file and a folder. Rename one of them.`);
  }
}

export function readWhole(place: Pick<Place, "real" | "shown">): Buffer | null {
  const stats = statSync(place.real, { throwIfNoEntry: false });
  if (!stats) return null;
  if (stats.isDirectory()) throw new ToolError(`${place.shown} is a folder. Name a file in it.`);
  if (!stats.isFile()) throw new ToolError(`${place.shown} is a device, pipe or socket, not a file.`);
  if (stats.size > LARGEST_WHOLE_FILE) {
    throw new ToolError(`${place.shown} is over the 16 MiB that this tool handles. Use a command for it.`);
  }
  return readFileSync(place.real);
}
