import type { Dirent } from "node:fs";
import { lstat, opendir } from "node:fs/promises";
import { join } from "node:path";
import { plural } from "../../protocol/text.ts";
import type { ToolHost } from "../tool.ts";

const MOST_COUNTED = 1000;
/** A listing stops counting once it has met this many entries in its folders. */
const MOST_IN_ALL = 20_000;
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** Each file's size and each folder's number of entries. Nothing for a link, a device or a path that is denied. */
export async function measuresOf(
  entries: Dirent[],
  parent: string,
  { folder, signal }: ToolHost,
): Promise<(string | undefined)[]> {
  let met = 0;
  const measure = async (entry: Dirent): Promise<string | undefined> => {
    const path = join(parent, entry.name);
    if (!folder.admits(path)) return undefined;
    if (entry.isFile()) return sizeText((await lstat(path)).size);
    if (!entry.isDirectory()) return undefined;
    if (met >= MOST_IN_ALL) return "not counted";
    let count = 0;
    for await (const _ of await opendir(path, { bufferSize: 256 })) if (++count > MOST_COUNTED) break;
    met += count;
    return count > MOST_COUNTED ? `over ${MOST_COUNTED} entries` : plural(count, "entry", "entries");
  };
  const measures: (string | undefined)[] = [];
  for (const entry of entries) {
    signal.throwIfAborted();
    measures.push(await measure(entry).catch(() => "unreadable"));
  }
  return measures;
}

function sizeText(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(bytes || 1) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}
