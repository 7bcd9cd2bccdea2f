import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../protocol/errors.ts";
import { versionOf } from "../../tools/seen-files.ts";
import { stampOf } from "../../tools/stamp.ts";

const ABSENT = versionOf(null);
const LARGEST_READ = 4 * 1024 * 1024;

export interface PathState {
  /** Of a file's content, so that saving the same bytes again is no change. */
  version: string;
  /** The file that changed last, and when. A deletion leaves no time, except in a watched folder. */
  newest: { path: string; at?: number };
}

export function stateOf(path: string): PathState {
  try {
    const stats = statSync(path);
    const newest = { path, at: stats.ctimeMs };
    if (stats.isDirectory()) return stateOfFolder(newest);
    const isRead = stats.isFile() && stats.size <= LARGEST_READ;
    return { version: isRead ? versionOf(readFileSync(path)) : stampOf(stats), newest };
  } catch (error) {
    if (!systemCode(error)) throw error;
    return { version: ABSENT, newest: { path } };
  }
}

function stateOfFolder(folder: Required<PathState["newest"]>): PathState {
  let newest = folder;
  const stamps = readdirSync(folder.path).map((name) => {
    const path = join(folder.path, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) return name;
    if (stats.ctimeMs >= newest.at) newest = { path, at: stats.ctimeMs };
    return `${name}:${stampOf(stats)}`;
  });
  return { version: versionOf(Buffer.from(stamps.join("/"))), newest };
}

export function describeChange(shown: string, before: string | null, after: string): string {
  if (after === ABSENT) return `${shown} was deleted.`;
  return before === ABSENT ? `${shown} was created.` : `${shown} changed.`;
}
