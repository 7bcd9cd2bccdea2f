// What set-up gave a worktree. None of it is ever committed, and teardown removes just this.
import { lstat, readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { putFile } from "../changes/disk.ts";
import { readWhole } from "../changes/overlay.ts";
import { ToolError } from "../tool.ts";
import type { Checkout } from "./repository/checkout.ts";

/** The record lies in git's folder for the worktree, and is removed with it. */
const RECORD = "hearth-provided.json";
const Provided = z.record(z.string(), z.string());

/** A file's name has its version. A folder's name ends in a slash, and has `LINKS` or else how it came to be. */
export type Provided = z.infer<typeof Provided>;

/** Marks a folder that holds a link to each entry of the main checkout's. */
export const LINKS = "link";

export async function readProvided(worktree: Checkout): Promise<Provided> {
  const real = join(await worktree.gitFolder(), RECORD);
  try {
    return Provided.parse(JSON.parse(readWhole({ real, shown: real })?.toString() ?? "{}"));
  } catch {
    throw new ToolError(`${real} is damaged, so it is not known which files were provided. Remove it.`);
  }
}

/** An update without a value strikes the name off. */
export async function updateProvided(worktree: Checkout, updates: [string, string | undefined][]): Promise<void> {
  if (updates.length === 0) return;
  const provided = { ...(await readProvided(worktree)), ...Object.fromEntries(updates) };
  putFile(join(await worktree.gitFolder(), RECORD), Buffer.from(JSON.stringify(provided)));
}

export function isProvided(provided: Provided, name: string): boolean {
  const folders = name.split("/").map((_part, index, parts) => `${parts.slice(0, index + 1).join("/")}/`);
  return [name, ...folders].some((each) => Object.hasOwn(provided, each));
}

/** Returns whether the folder is gone. Of a folder of links, whatever was put beside the links stays. */
export async function removeFolder(real: string, kind: string): Promise<boolean> {
  const stats = await lstat(real).catch(() => undefined);
  if (!stats?.isDirectory()) return !stats;
  if (kind !== LINKS) return rm(real, { recursive: true }).then(() => true);
  const entries = await readdir(real, { withFileTypes: true });
  for (const entry of entries) if (entry.isSymbolicLink()) await rm(join(real, entry.name));
  return entries.every((entry) => entry.isSymbolicLink()) && rmdir(real).then(() => true);
}
