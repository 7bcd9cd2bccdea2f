import { lstatSync, readlinkSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { contains, type Folder } from "../folder.ts";
import type { Reads } from "./readers.ts";

const MOST_LINKS = 16;
const MOST_ENTRIES = 30_000;

/**
 * Where a path leads, if it stays in the working folder and meets nothing that is restricted. The path is followed a
 * name at a time, as the system does, since `link/..` is not `.` and a link through /proc differs for each process.
 */
export function freePath(path: string, from: string, folder: Folder): string | undefined {
  const names = path.split("/");
  let at = isAbsolute(path) ? "/" : from;
  for (let links = 0, name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(at, name);
    if (contains(folder.root, next) ? !folder.admits(next) : !contains(next, folder.root)) return undefined;
    const stats = lstatSync(next, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) {
      if (++links > MOST_LINKS || !folder.admits(join(next, ...names))) return undefined;
      const target = readlinkSync(next);
      if (target.includes("\ufffd")) return undefined;
      names.unshift(...target.split("/"));
      if (isAbsolute(target)) at = "/";
    } else if (stats && !stats.isFile() && !stats.isDirectory()) return undefined;
    else at = next;
  }
  return contains(folder.root, at) ? at : undefined;
}

export async function areFree({ paths, descends }: Reads, from: string, folder: Folder): Promise<boolean> {
  const starts = paths.map((path) => freePath(path, from, folder));
  if (!starts.every((start) => start !== undefined)) return false;
  if (!descends) return true;

  // A rule may name a file by the way through a symlink, so each entry is judged under both of its names.
  const pending = starts
    .map((real, index) => ({ real, named: join(isAbsolute(paths[index] ?? "") ? "/" : from, paths[index] ?? "") }))
    .filter(({ real }) => lstatSync(real, { throwIfNoEntry: false })?.isDirectory());
  let room = MOST_ENTRIES;
  for (const parent of pending) {
    for (const entry of await readdir(parent.real, { withFileTypes: true })) {
      const [real, named] = [join(parent.real, entry.name), join(parent.named, entry.name)];
      if (--room < 0 || !folder.admits(real) || (named !== real && !folder.admits(named))) return false;
      if (descends === "links" && !entry.isFile() && !entry.isDirectory()) return false;
      if (entry.isDirectory()) pending.push({ real, named });
    }
  }
  return true;
}
