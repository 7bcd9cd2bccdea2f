import { homedir } from "node:os";
import { resolve } from "node:path";

/** The absolute form of a path that no shell has expanded. */
export function typedPath(typed: string, cwd = "."): string {
  return resolve(cwd, typed.replace(/^~(?=$|[\\/])/, homedir));
}
