import { sameBytes } from "../../tools/file-change.ts";
import { isBinary } from "../../tools/text/encoding.ts";
import { mergeLines } from "./merge-lines.ts";
import { inThread, MOST_INLINE_BYTES } from "./thread.ts";

/** Merging can take far more than linear time, so all but small files get a thread and a deadline. */
const MOST_INLINE_LINES = 200;
const MOST_LINES_NAMED = 10;

/** Why a change cannot be taken out of a file, in words that follow the file's name. */
export class Clash extends Error {}

/** Takes the change from `before` to `after` out of `now`, and keeps the rest. `null` is no file. */
export async function takeBack(
  now: Buffer | null,
  before: Buffer | null,
  after: Buffer | null,
): Promise<Buffer | null> {
  if (sameBytes(now, after) || sameBytes(now, before)) return before;
  if (sameBytes(before, after)) return now;
  if (!now) throw new Clash("was deleted since");
  if (!after) throw new Clash("was deleted, and has been made anew since");
  if (!before) throw new Clash("would be deleted, but has been changed since");
  if ([now, before, after].some(isBinary)) throw new Clash("is not text, and has been changed since");

  const versions = { now: now.toString("latin1"), base: after.toString("latin1"), wanted: before.toString("latin1") };
  const merged = Object.values(versions).every(isSmall) ? mergeLines(versions) : await inThread("merge", versions);
  if (!merged) throw new Clash("has been changed since, and is too large to merge");
  if ("text" in merged) return Buffer.from(merged.text, "latin1");
  const lines = merged.clashes.slice(0, MOST_LINES_NAMED);
  throw new Clash(`has been changed since at ${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`);
}

function isSmall(text: string): boolean {
  return text.length <= MOST_INLINE_BYTES && text.split(/\r\n?|\n/).length <= MOST_INLINE_LINES;
}
