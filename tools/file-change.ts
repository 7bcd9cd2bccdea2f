import type { Place } from "./folder.ts";

/** One file's whole content before and after. `null` stands for a file that does not exist. */
export interface FileChange {
  place: Place;
  before: Buffer | null;
  after: Buffer | null;
  /** The permission bits of a file that this change creates, as when it is the new name of another. */
  mode?: number;
}

/** The disk as it will be once the changes staged so far are committed. */
export interface FileView {
  /** The file's bytes, or `null` if there is no such file. */
  read(place: Place): Buffer | null;
  isStaged(place: Place): boolean;
  /** Whether somebody else changed the file since the caller last saw it. */
  isStale(place: Place): boolean;
  /** One change a file, from what is on disk to the last staged content. */
  changes(): FileChange[];
}

export function sameBytes(left: Buffer | null, right: Buffer | null): boolean {
  return left === null || right === null ? left === right : left.equals(right);
}
