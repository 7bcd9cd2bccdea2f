import { statSync } from "node:fs";
import { LARGEST_WHOLE_FILE } from "../changes/overlay.ts";
import type { FileView } from "../file-change.ts";
import type { Place } from "../folder.ts";
import { versionOf } from "../seen-files.ts";
import { decodeText, isBinary } from "../text/encoding.ts";
import { type ReadHost, ToolError } from "../tool.ts";

/** A search that comes down to one file of at most this many bytes shows the file, which saves a read. */
export const SMALL_FILE = 4096;

/**
 * A file as the batch has it so far. Nothing for what is no file, or lies unchanged on disk with more than `most`
 * bytes: the caller goes to the disk for those.
 */
export function bytesInHand(place: Place, files: FileView, most = LARGEST_WHOLE_FILE): Buffer | undefined {
  if (!files.isStaged(place)) {
    const stats = statSync(place.real, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > most) return undefined;
  }
  const bytes = files.read(place);
  if (!bytes) throw new ToolError(`${place.shown} does not exist: an earlier call removes it.`);
  return bytes;
}

/** All of a text file, numbered under its name, if it fits in `room`. The file then counts as seen. */
export function wholeFile(place: Place, bytes: Buffer, room: number, { seen }: ReadHost): string | undefined {
  if (isBinary(bytes)) return undefined;
  const rows = linesOf(decodeText(bytes)).map((line, index) => `${index + 1}\t${line}`);
  const text = [`==> ${place.shown} <==`, ...(rows.length > 0 ? rows : ["[The file is empty.]"])].join("\n");
  if (text.length > room) return undefined;
  seen.set(place.real, versionOf(bytes));
  return text;
}

/** A search's result, followed by the one file that it was about if that is small. */
export function withSmallFile(
  text: string,
  place: Place,
  bytes: Buffer | undefined,
  context: ReadHost & { budget: number },
): string {
  const whole =
    bytes && bytes.length <= SMALL_FILE && wholeFile(place, bytes, context.budget - text.length - 2, context);
  return whole ? `${text}\n\n${whole}` : text;
}

export function linesOf(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}
