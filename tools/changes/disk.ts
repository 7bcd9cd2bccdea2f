import { hash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

/** Such a file may be shared with somewhere else, as in pnpm's store. */
export function hasOtherLinks(real: string): boolean {
  return (fs.statSync(real, { throwIfNoEntry: false })?.nlink ?? 1) > 1;
}

/** The outermost folder that writing `real` would have to create. */
export function missingFolder(real: string): string | undefined {
  const parent = dirname(real);
  return parent === real || fs.existsSync(parent) ? undefined : (missingFolder(parent) ?? parent);
}

/** Gives a file this content, or removes it. A file that exists keeps its mode, owner and links. */
export function putFile(real: string, bytes: Buffer | null, modeIfNew?: number): void {
  if (bytes === null) {
    fs.rmSync(real, { force: true });
    return;
  }
  const existing = fs.statSync(real, { throwIfNoEntry: false });
  if (!existing) {
    fs.mkdirSync(dirname(real), { recursive: true });
    replaceWhole(real, bytes, modeIfNew);
    return;
  }
  // A rename would get past a read-only file's mode.
  fs.accessSync(real, fs.constants.W_OK);
  if (isReplaceable(existing)) replaceWhole(real, bytes, existing.mode, existing);
  else overwriteInPlace(real, bytes);
}

/**
 * Does the slow part of `putFile`, which is to get the bytes onto the disk, without blocking and without touching the
 * file. Returns the rest. If that is never called, `sweep` removes what was made.
 */
export async function stageFile(real: string, bytes: Buffer | null, modeIfNew?: number): Promise<() => void> {
  const existing = fs.statSync(real, { throwIfNoEntry: false });
  const isStageable = bytes !== null && (existing ? isReplaceable(existing) : makeFolder(dirname(real)));
  if (!isStageable) return () => putFile(real, bytes, modeIfNew);
  if (existing) fs.accessSync(real, fs.constants.W_OK);
  const temporary = temporaryPath(real);
  fs.rmSync(temporary, { force: true });
  const descriptor = writeNew(temporary, bytes, existing?.mode ?? modeIfNew, existing);
  await promisify(fs.fsync)(descriptor).finally(() => fs.closeSync(descriptor));
  return () => fs.renameSync(temporary, real);
}

function isReplaceable({ uid, gid, nlink }: fs.Stats): boolean {
  const user = process.getuid?.() ?? 0;
  return nlink <= 1 && (user === 0 || (user === uid && (process.getgroups?.().includes(gid) ?? false)));
}

/** It fails where a file is in the way, which the same change set may be about to remove. */
function makeFolder(path: string): boolean {
  try {
    fs.mkdirSync(path, { recursive: true });
    return true;
  } catch {
    return false;
  }
}

/** Removes what an unfinished or reverted write of `real` left: its temporary file and the folders made for it. */
export function sweep(real: string, madeFolder: string | undefined): void {
  fs.rmSync(temporaryPath(real), { force: true });
  if (madeFolder === undefined) return;
  for (let folder = dirname(real); folder.length >= madeFolder.length; folder = dirname(folder)) {
    if (!fs.existsSync(folder)) continue;
    if (fs.readdirSync(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}

/** Whether a file of this name is one that the writer is about to rename. */
export function isTemporary(name: string): boolean {
  return /^\.hearth-[0-9a-f]{16}\.tmp$/.test(name);
}

function temporaryPath(real: string): string {
  return join(dirname(real), `.hearth-${hash("sha256", real).slice(0, 16)}.tmp`);
}

function replaceWhole(real: string, bytes: Buffer, mode: number | undefined, owner?: fs.Stats): void {
  const temporary = temporaryPath(real);
  fs.rmSync(temporary, { force: true });
  try {
    const descriptor = writeNew(temporary, bytes, mode, owner);
    try {
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    fs.renameSync(temporary, real);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Returns the descriptor, for the caller to sync and close. */
function writeNew(path: string, bytes: Buffer, mode: number | undefined, owner: fs.Stats | undefined): number {
  const descriptor = fs.openSync(path, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    if (owner) fs.fchownSync(descriptor, owner.uid, owner.gid);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode & 0o7777);
    return descriptor;
  } catch (error) {
    fs.closeSync(descriptor);
    throw error;
  }
}

function overwriteInPlace(real: string, bytes: Buffer): void {
  fs.writeFileSync(real, bytes, { flag: "r+", flush: true });
  fs.truncateSync(real, bytes.length);
}
