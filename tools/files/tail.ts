import { open } from "node:fs/promises";
import * as z from "zod";
import { tail as endOf, plural } from "../../protocol/text.ts";
import { linesWithin, NOTE_ROOM } from "../budget.ts";
import type { Place } from "../folder.ts";
import { versionOf } from "../seen-files.ts";
import { decodeText, formOf, isBinary } from "../text/encoding.ts";
import { countLines } from "../text/lines.ts";
import { defineTool, type ReadHost, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { kindOf } from "./kind.ts";
import { LONGEST_LINE } from "./page.ts";
import { nameBinary } from "./read-file.ts";
import { bytesInHand, linesOf } from "./small-file.ts";

/** How much of a file's end is looked at. Even, so that it starts on a UTF-16 unit. */
const WINDOW = 1024 * 1024;

export const tail = defineTool({
  name: "tail",
  args: ["path", "lines"],
  partOf: "read_file",
  description: "A file's last lines.",
  level: "read",
  input: z.strictObject({ path: z.string().min(1), lines: z.int().min(1).optional().describe("Default 20") }),
  prepare({ path, lines = 20 }, { folder, files, seen, budget }: ToolContext<ReadHost>) {
    const place = folder.locate(path);
    const bytes = bytesInHand(place, files);
    return {
      summary: `tail ${place.shown}`,
      execute() {
        if (!bytes) return tailOfHugeFile(place, lines, budget);
        seen.set(place.real, versionOf(bytes));
        if (isBinary(bytes)) return nameBinary(place, bytes.length);
        const text = decodeText(bytes);
        return lastLines(endOf(text, WINDOW), text.length > WINDOW, lines, budget, countLines(text));
      },
    };
  },
});

/** Numbering the lines would take reading them all, so they go without. */
async function tailOfHugeFile(place: Place, count: number, budget: number): Promise<ToolOutput> {
  if (kindOf(place) === "folder") throw new ToolError(`${place.shown} is a folder. Name a file in it.`);
  const file = await open(place.real);
  const readAt = async (position: number, length: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  try {
    const { size } = await file.stat();
    const start = await readAt(0, 8000);
    if (isBinary(start)) return nameBinary(place, size);
    const end = await readAt(Math.max(0, size + (size % 2) - WINDOW), WINDOW);
    return lastLines(new TextDecoder(formOf(start).encoding).decode(end), true, count, budget);
  } finally {
    await file.close();
  }
}

/** `text` is the end of a file, which `hasMore` before it and has `total` lines. */
function lastLines(text: string, hasMore: boolean, count: number, budget: number, total?: number): ToolOutput {
  const lines = linesOf(text);
  if (lines.length === 0) return { text: "[The file is empty.]", outcome: "empty", details: { counts: { lines: 0 } } };
  if (hasMore && lines.length > 1) lines.shift();
  const longest = Math.max(80, Math.min(LONGEST_LINE, budget - 2 * NOTE_ROOM));
  const lastFirst = lines
    .slice(-count)
    .reverse()
    .map((line, back) => {
      const shown = line.length > longest ? `[start cut] …${endOf(line, longest)}` : line;
      return total === undefined ? shown : `${total - back}\t${shown}`;
    });
  const rows = linesWithin(lastFirst, budget).reverse();
  const counts = { lines: rows.length };
  const outcome = plural(counts.lines, "line");
  if (total === undefined) {
    rows.unshift(`[The last ${outcome}, unnumbered since the file is over 16 MiB. Use grep or a command for more.]`);
  } else if (rows.length < Math.min(count, total)) {
    rows.unshift(`[Only the last ${outcome} fit. Read from offset=${Math.max(1, total - count + 1)} for the rest.]`);
  }
  return { text: rows.join("\n"), outcome, details: { counts } };
}
