import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { HearthError } from "../../../protocol/errors.ts";
import { realPathOf } from "../../../tools/folder.ts";

/** The real path of a folder that exists. */
export function workingFolder(cwd: string): string {
  requireAbsolute(cwd);
  if (!isFolder(cwd)) throw new HearthError("NotFound", `There is no folder ${cwd}.`);
  return realPathOf(cwd);
}

export function requireAbsolute(cwd: string): void {
  if (!isAbsolute(cwd) || cwd.includes("\0"))
    throw new HearthError("InvalidParams", `cwd must be an absolute path, not ${cwd}.`);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
