import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { contains, realPathOf } from "../folder.ts";
import { ToolError } from "../tool.ts";
import { guardedIn } from "./guarded.ts";
import type { Sandbox } from "./sandbox.ts";

/** A sandbox as real paths on today's disk, for either system to enforce. */
export interface Layout {
  writable: string[];
  hidden: string[];
  readable?: string[];
  /** Paths, perhaps missing, that are read-only although they lie in a writable folder. */
  guarded: string[];
  /** The folders above those that are hidden or guarded. Renaming one would make room for a forgery. */
  pinned: string[];
}

export function layoutOf({
  root,
  isRootReadOnly,
  projectFolders,
  guarded: others = [],
  folders,
  hidden: secret,
  readable,
}: Sandbox): Layout {
  // A folder inside another could be swapped for a link to anywhere, and is writable as it is.
  const listed = isRootReadOnly ? folders : [root, ...folders];
  const outermost = listed.filter((path) => path === root || !listed.some((other) => isBelow(other, path)));
  const writable = [...new Set(outermost.filter(existsSync).map(realPathOf))];
  const hidden = [...new Set(secret.filter(existsSync).map(realPathOf))];
  const isWritable = (path: string): boolean =>
    writable.some(
      (folder) => isBelow(folder, path) && !hidden.some((each) => contains(folder, each) && contains(each, path)),
    );

  const wanted = [
    ...new Set([...projectFolders.flatMap(guardedIn), ...others.filter(existsSync).map(realPathOf)]),
  ].filter(isWritable);
  const link = wanted.find((path) => realPathOf(path) !== path);
  if (link) {
    throw new ToolError(
      `Not run: the sandbox cannot keep ${link} read-only, since it is reached by a symbolic link. ` +
        "Put the real thing in its place, or switch the setting sandbox off.",
    );
  }
  const guarded = wanted.filter((path) => !wanted.some((other) => isBelow(other, path)));
  const above = (path: string): string[] => (isWritable(dirname(path)) ? [dirname(path), ...above(dirname(path))] : []);
  return {
    writable,
    hidden,
    readable: readable?.filter(existsSync),
    guarded,
    pinned: [...new Set([...guarded, ...hidden].flatMap(above))],
  };
}

export function isBelow(folder: string, path: string): boolean {
  return folder !== path && contains(folder, path);
}
