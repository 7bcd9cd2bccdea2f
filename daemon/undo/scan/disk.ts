import { hash } from "node:crypto";
import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { isTemporary } from "../../../tools/changes/disk.ts";
import { encodeLossless, hasStrayBytes } from "../../../tools/text/lossless-text.ts";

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

/** `digest` stands for the names in a folder, and for which of them are folders. It is absent if they cannot be told. */
export function lookInto(real: string): { digest?: string; folders: string[] } {
  let entries: Dirent[];
  try {
    entries = readdirSync(real, { withFileTypes: true });
  } catch {
    return { folders: [] };
  }
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${name}/`);
  const names = [...folders, ...entries.flatMap(({ name }) => (isTemporary(name) ? [] : name))].join("\0");
  // Names that are not UTF-8 read alike.
  return { folders, digest: names.includes("\ufffd") ? undefined : hash("sha1", names, "base64") };
}
