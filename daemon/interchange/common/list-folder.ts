import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { systemCode } from "../../../protocol/errors.ts";

/** The paths in a folder, sorted. A folder that does not exist has none. */
export async function listFolder(folder: string, recursive = false): Promise<string[]> {
  try {
    return (await readdir(folder, { recursive })).sort().map((name) => join(folder, name));
  } catch (error) {
    if (systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR") return [];
    throw error;
  }
}
