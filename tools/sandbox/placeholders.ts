import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { systemCode } from "../../protocol/errors.ts";

/** Marks a placeholder, so that one left by a killed daemon is known, and removed after the next command. */
const STICKY = 0o1000;
/** Git fails on a folder of these names, and this content changes nothing for git. */
const AS_FILES = new Map([
  ["commondir", ".\n"],
  ["config.worktree", ""],
]);

const holders = new Map<string, number>();

/**
 * Only what exists can be mounted read-only, so an empty folder, which git does not see, stands in for what is missing.
 * Removing it would lift the mount in every sandbox, so it stays until the last holder has called what this returns.
 */
export function holdPlace(path: string): () => void {
  const content = AS_FILES.get(basename(path));
  try {
    if (content === undefined) mkdirSync(path, STICKY | 0o755);
    else writeFileSync(path, content, { flag: "wx", mode: STICKY | 0o644 });
  } catch (error) {
    if (systemCode(error) !== "EEXIST") throw error;
  }
  holders.set(path, (holders.get(path) ?? 0) + 1);
  return () => {
    const left = (holders.get(path) ?? 1) - 1;
    if (left > 0) return void holders.set(path, left);
    holders.delete(path);
    try {
      if (isPlaceholder(path)) (content === undefined ? rmdirSync : rmSync)(path);
    } catch {
      // The placeholder has just been put to use, or will go after a later command.
    }
  };
}

export function isPlaceholder(path: string): boolean {
  try {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat || !(stat.mode & STICKY)) return false;
    if (stat.isDirectory()) return readdirSync(path).length === 0;
    return stat.isFile() && readFileSync(path, "utf8") === AS_FILES.get(basename(path));
  } catch {
    return false;
  }
}

/** `existsSync` for the names that the sandbox guards. */
export function isPresent(path: string): boolean {
  return existsSync(path) && !isPlaceholder(path);
}
