import { hash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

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
  const user = process.getuid?.() ?? 0;
  const canKeepOwner = user === 0 || (user === existing.uid && process.getgroups?.().includes(existing.gid));
  if (existing.nlink > 1 || !canKeepOwner) overwriteInPlace(real, bytes);
  else replaceWhole(real, bytes, existing.mode, existing);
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
    writeNew(temporary, bytes, mode, owner);
    fs.renameSync(temporary, real);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function writeNew(path: string, bytes: Buffer, mode: number | undefined, owner: fs.Stats | undefined): void {
  const descriptor = fs.openSync(path, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    if (owner) fs.fchownSync(descriptor, owner.uid, owner.gid);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode & 0o7777);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function overwriteInPlace(real: string, bytes: Buffer): void {
  fs.writeFileSync(real, bytes, { flag: "r+", flush: true });
  fs.truncateSync(real, bytes.length);
}
