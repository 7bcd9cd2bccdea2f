import { lstatSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { alreadyApplied } from "../changes/applied.ts";
import type { FileChange } from "../file-change.ts";
import { offerNearNames } from "../files/near-names.ts";
import type { Place } from "../folder.ts";
import { wellFormed } from "../text/lossless-text.ts";
import { SourceText } from "../text/spans.ts";
import { type ToolContext, ToolError } from "../tool.ts";
import { applyHunks } from "./apply-hunks.ts";
import { parseBeginPatch } from "./begin-patch.ts";
import { type FilePatch, PatchReader } from "./file-patch.ts";
import { parseUnifiedDiff } from "./unified-diff.ts";

/** The changes that a patch stands for, and a line about each of its files. */
export async function planPatch(
  text: string,
  context: ToolContext,
): Promise<{ changes: FileChange[]; report: string[] }> {
  const patches = parsePatch(text);
  if (patches.length === 0) {
    throw new ToolError(
      'The patch names no file. Give a unified diff ("--- a/x", "+++ b/x", "@@") or "*** Begin Patch".',
    );
  }
  const files = new PatchedFiles(context);
  const report: string[] = [];
  for (const patch of patches) {
    const place = context.folder.locate(patch.path);
    if (patch.action !== "add" && !files.changes.has(place.real)) await offerNearNames(place, context);
    report.push([files.apply(patch), ...files.notes.splice(0)].join("\n"));
  }
  return { changes: [...files.changes.values()], report };
}

function parsePatch(text: string): FilePatch[] {
  const reader = new PatchReader(wellFormed(text));
  while (!reader.isDone && !/^(?:\*\*\* |diff |--- |@@|Binary files )/.test(reader.peek())) reader.take();
  return reader.peek().trimEnd() === "*** Begin Patch" ? parseBeginPatch(reader) : parseUnifiedDiff(reader);
}

/** The files as a patch has left them so far. Nothing reaches the batch's own overlay unless all of it applies. */
class PatchedFiles {
  readonly changes = new Map<string, FileChange>();
  /** On the hunks that matched loosely. */
  readonly notes: string[] = [];
  private readonly stagedModes: Map<string, number | undefined>;

  constructor(private readonly context: ToolContext) {
    this.stagedModes = new Map(context.files.changes().map(({ place, mode }) => [place.real, mode]));
  }

  apply({ action, path, to, executable, hunks }: FilePatch): string {
    const { folder, files, budget, forModel } = this.context;
    const place = folder.locate(path);
    const { shown } = place;
    const onLoose = forModel && ((note: string): void => void this.notes.push(note));
    const patched = (bytes: Buffer): Buffer => applyHunks(bytes, hunks, shown, { budget, onLoose });
    if (action === "add") {
      const bytes = patched(Buffer.alloc(0));
      if (this.read(place)?.equals(bytes)) throw alreadyApplied(`${shown} already exists with this content`);
      return `Created ${this.create(path, bytes, executable ? 0o755 : undefined)}`;
    }
    // In git's diffs a copy starts from its source as that was before the patch.
    const before = action === "copy" ? files.read(place) : this.read(place);
    if (before === null) {
      throw new ToolError(`${shown} does not exist. To create it, use "--- /dev/null" or "*** Add File:".`);
    }
    if (action === "update") {
      if (hunks.length === 0 && executable === undefined) throw new ToolError(`The patch has no hunk for ${shown}.`);
      this.put(place, patched(before), executable === undefined ? undefined : this.modeOf(place, executable));
      return `Updated ${shown}`;
    }

    if (action !== "copy" && this.isLink(path)) {
      throw new ToolError(`${path} is a symlink to ${shown}. Use a command to remove or move the link itself.`);
    }
    if (to !== undefined) {
      const created = this.create(to, patched(before), this.modeOf(place, executable));
      if (action === "rename") this.put(place, null);
      return `${action === "rename" ? "Renamed" : "Copied"} ${shown} to ${created}`;
    }
    if (action === "delete" && new SourceText(patched(before)).text !== "") {
      throw new ToolError(`${shown} holds more than the patch removes, so it is not deleted. Read it again.`);
    }
    if (action === "discard" && files.isStale(place)) {
      throw new ToolError(`${shown} has changed since you last read it, so it is not deleted. Read it again first.`);
    }
    this.put(place, null);
    return `Deleted ${shown}`;
  }

  private create(path: string, bytes: Buffer, mode: number | undefined): string {
    if (/[\\/]$/.test(path)) throw new ToolError(`${path} names a folder. Name a file in it.`);
    const place = this.context.folder.locate(path);
    if (this.read(place) !== null || this.isLink(path)) {
      throw new ToolError(`${path} already exists, and a patch never overwrites. Update it, or delete it first.`);
    }
    this.put(place, bytes, mode);
    return place.shown;
  }

  private read(place: Place): Buffer | null {
    const change = this.changes.get(place.real);
    return change ? change.after : this.context.files.read(place);
  }

  private put(place: Place, after: Buffer | null, mode?: number): void {
    const onDisk = modeOnDisk(place);
    if (mode !== undefined && onDisk !== undefined && mode !== onDisk) {
      throw new ToolError(
        `A patch cannot change the mode of ${place.shown} to ${mode.toString(8)}. Run chmod first, then apply it again.`,
      );
    }
    const change = this.changes.get(place.real) ?? { place, before: this.context.files.read(place) };
    this.changes.set(place.real, { ...change, after, ...((mode !== undefined || after === null) && { mode }) });
  }

  /** The file's permission bits, changed only if it is not yet as `executable` says. */
  private modeOf(place: Place, executable: boolean | undefined): number | undefined {
    const mode = this.changes.get(place.real)?.mode ?? this.stagedModes.get(place.real) ?? modeOnDisk(place);
    const bits = mode ?? 0o644;
    if (executable === undefined || executable === Boolean(bits & 0o100)) return mode;
    return executable ? bits | ((bits & 0o444) >> 2) : bits & ~0o111;
  }

  private isLink(path: string): boolean {
    const entry = join(this.context.folder.locate(dirname(path)).real, basename(path));
    return lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  }
}

function modeOnDisk({ real }: Place): number | undefined {
  const stats = statSync(real, { throwIfNoEntry: false });
  return stats && stats.mode & 0o7777;
}
