import { hash } from "node:crypto";
import { HearthError } from "../../protocol/errors.ts";
import { contentHunks } from "../../tools/changes/diff.ts";
import { Differ, type Hunk } from "../../tools/changes/hunks.ts";
import { type FileChange, sameBytes } from "../../tools/file-change.ts";
import { pauseIfLarge } from "../../tools/pace.ts";
import { decodeText, encodeText, formOf, isLegacyText } from "../../tools/text/encoding.ts";
import { Lines } from "../../tools/text/lines.ts";
import type { Change } from "./changes.ts";

const MOST_FILES = 500;
const MOST_CHARACTERS = 4_000_000;

export interface NamedHunk extends Hunk {
  hunkId: string;
}

export interface Compared extends Change {
  content?: FileChange;
  hunks: NamedHunk[];
  added: number;
  removed: number;
}

/** Past the limits, a file is listed without its hunks. */
export async function compareAll(files: Change[]): Promise<Compared[]> {
  const all: Compared[] = [];
  let room = MOST_CHARACTERS;
  for (const [index, file] of files.entries()) {
    const compared = await compare(
      index < MOST_FILES ? file : { ...file, load: undefined, note: "Too many files come before it." },
    );
    const length = compared.hunks.reduce((sum, { body }) => sum + body.length, 0);
    if (length > room)
      all.push({ ...compared, content: undefined, hunks: [], note: "Its changes are too long to show." });
    else if (compared.hunks.length > 0 || compared.note) all.push(compared);
    if (length <= room) room -= length;
  }
  return all;
}

export async function compare(file: Change): Promise<Compared> {
  const content = await file.load?.();
  if (!content || sameBytes(content.before, content.after)) return { ...file, hunks: [], added: 0, removed: 0 };
  await pauseIfLarge([content]);
  // A hunk is known by its place in the old text, which stays put while other hunks come and go.
  const hunks = hunksOf(content).map((hunk) => ({
    ...hunk,
    hunkId: hash("sha256", JSON.stringify([file.path, hunk.oldStart, hunk.body])).slice(0, 12),
  }));
  const count = (sign: RegExp): number => hunks.reduce((sum, { body }) => sum + (body.match(sign)?.length ?? 0), 0);
  return { ...file, content, hunks, added: count(/(^|\n)\+/g), removed: count(/(^|\n)-/g) };
}

/** Read as UTF-8, all accented letters of an older encoding would be alike, and a change among them would not show. */
export function hunksOf({ before, after, ...change }: FileChange): Hunk[] {
  const legible = (bytes: Buffer | null) =>
    bytes && isLegacyText(bytes) ? Buffer.from(bytes.toString("latin1")) : bytes;
  return contentHunks({ ...change, before: legible(before), after: legible(after) }, new Differ());
}

export function findHunk(files: Compared[], idOrPrefix: string): { file: Compared; hunk: NamedHunk } {
  const [found, another] = files.flatMap((file) =>
    file.hunks.filter(({ hunkId }) => hunkId.startsWith(idOrPrefix)).map((hunk) => ({ file, hunk })),
  );
  if (another) throw new HearthError("Ambiguous", `${idOrPrefix} begins the ids of several hunks. Give more of it.`);
  if (!found)
    throw new HearthError("NotFound", `There is no hunk ${idOrPrefix}. Its lines may have changed: look again.`);
  return found;
}

/** The file as it would be without some of its hunks. No other byte changes. */
export function without({ before, after }: FileChange, all: Hunk[], chosen: Hunk[]): Buffer | null {
  if (!before || !after || chosen.length === all.length) return before;
  const { encoding, mark } = formOf(after);
  // One character a byte keeps text that is not UTF-8 as it is.
  const linesOf = (bytes: Buffer): Lines => {
    const form = formOf(bytes);
    const isAsIs = form.encoding === "utf-8" && encoding === "utf-8";
    const body = isAsIs ? bytes.subarray(form.mark.length) : Buffer.from(decodeText(bytes));
    return new Lines(body.toString("latin1"));
  };
  const [old, now] = [linesOf(before), linesOf(after)];
  let [text, next] = ["", 0];
  for (const { oldStart, oldLines, newStart, newLines } of all.filter((hunk) => chosen.includes(hunk))) {
    text += now.slice(next, newStart - 1) + old.slice(oldStart - 1, oldStart - 1 + oldLines);
    next = newStart - 1 + newLines;
  }
  const bytes = Buffer.from(text + now.slice(next), "latin1");
  return Buffer.concat([mark, encoding === "utf-8" ? bytes : encodeText(bytes.toString(), encoding)]);
}
