import { hash } from "node:crypto";
import type { DiffStats } from "../../protocol/content/tool-details.ts";
import { head } from "../../protocol/text.ts";
import type { FileChange } from "../file-change.ts";
import { forEachInStretches } from "../pace.ts";
import { versionOf } from "../seen-files.ts";
import { decodeText, formOf, isBinary } from "../text/encoding.ts";
import { Differ, type Hunk } from "./hunks.ts";

const LONGEST_DIFF = 1_000_000;
const LEAST_SHARE = 200;
const MOST_LISTED_FILES = 100;

export interface ChangeDescription {
  /** Holds some of every file, however long the others are. */
  diff: string;
  /** Present if `diff` leaves something out. */
  wholeDiff?: string;
  /**
   * Equal for the same hunks in the same files, whatever lines they have moved to. Covers what `diff` leaves out too.
   */
  fingerprint: string;
  /** Counts what `diff` leaves out too. */
  stats: DiffStats;
}

interface ComparedFile {
  change: FileChange;
  hunks: Hunk[];
  text: string;
}

export function describeChanges(changes: FileChange[]): ChangeDescription {
  const differ = new Differ();
  return describe(changes.map((change) => compare(change, differ)));
}

/** As `describeChanges`, with other sessions served between the files. */
export async function describeInStretches(changes: FileChange[]): Promise<ChangeDescription> {
  const differ = new Differ();
  const files: ComparedFile[] = [];
  await forEachInStretches(changes, (change) => files.push(compare(change, differ)));
  return describe(files);
}

function compare(change: FileChange, differ: Differ): ComparedFile {
  const hunks = hunksOf(change, differ);
  return { change, hunks, text: hunks.map(formatHunk).join("") };
}

function describe(files: ComparedFile[]): ChangeDescription {
  const share = fairShare(files.map(({ text }) => text.length));
  const boundOf = ({ body }: Hunk): string[] | string =>
    body.length > share ? hash("sha256", body) : body.split("\n");
  const bound = files.map(({ change, hunks }) => [change.place.real, header(change), hunks.map(boundOf)]);
  const diffOf = (most: number): string => files.map(({ change, text }) => header(change) + cutTo(most, text)).join("");
  return {
    diff: diffOf(share),
    ...(Number.isFinite(share) && { wholeDiff: diffOf(Number.POSITIVE_INFINITY) }),
    fingerprint: hash("sha256", JSON.stringify(bound)),
    stats: statsOf(files),
  };
}

function statsOf(changed: ComparedFile[]): DiffStats {
  const files = changed.map(({ change: { place, before, after }, text }): DiffStats["files"][number] => ({
    path: place.shown,
    change: before === null ? "created" : after === null ? "deleted" : "modified",
    added: countOf("\n+", text),
    removed: countOf("\n-", text),
  }));
  return {
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    fileCount: files.length,
    files: files.slice(0, MOST_LISTED_FILES),
  };
}

function countOf(piece: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(piece); at !== -1; at = text.indexOf(piece, at + 1)) count++;
  return count;
}

/** The most that one file may show. Short files show all, and the long ones divide what is left. */
function fairShare(lengths: number[]): number {
  let room = LONGEST_DIFF;
  for (const [index, length] of lengths.sort((left, right) => left - right).entries()) {
    const share = Math.max(LEAST_SHARE, Math.floor(room / (lengths.length - index)));
    if (length > share) return share;
    room -= length;
  }
  return Number.POSITIVE_INFINITY;
}

function cutTo(most: number, text: string): string {
  if (text.length <= most) return text;
  const shown = head(text, most).replace(/\n$/, "");
  return `${shown}\n\\ ${text.length - shown.length} more characters of this file's diff are not shown\n`;
}

function header({ place, before, after }: FileChange): string {
  const name = /[\n\r]/.test(place.shown) ? JSON.stringify(place.shown) : place.shown;
  const [from, to] = place.inside ? [`a/${name}`, `b/${name}`] : [name, name];
  return `--- ${before ? from : "/dev/null"}\n+++ ${after ? to : "/dev/null"}\n`;
}

export function formatHunk(hunk: Hunk): string {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.body}\n`;
}

/** A file that is created executable says so, since that is part of what a person approves. */
function hunksOf(change: FileChange, differ: Differ): Hunk[] {
  const hunks = contentHunks(change, differ);
  const last = hunks.at(-1);
  if (last && change.before === null && (change.mode ?? 0) & 0o111) last.body += "\n\\ The file is executable";
  return hunks;
}

export function contentHunks({ before, after }: FileChange, differ: Differ): Hunk[] {
  const isText = [before, after].every((bytes) => bytes === null || !isBinary(bytes));
  const hunks = isText ? differ.hunks(asUtf8(before), asUtf8(after)) : [];
  if (hunks.length > 0) return hunks;
  const sizes = `${before?.length ?? 0} bytes become ${after?.length ?? 0} (sha256 ${versionOf(after)})`;
  return [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: 0, body: `\\ No text to compare: ${sizes}` }];
}

function asUtf8(bytes: Buffer | null): Buffer {
  if (bytes === null) return Buffer.alloc(0);
  const { encoding, mark } = formOf(bytes);
  return encoding === "utf-8" ? bytes.subarray(mark.length) : Buffer.from(decodeText(bytes));
}
