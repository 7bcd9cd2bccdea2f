import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { decodeText, encodeText, formOf, isBinary } from "../text/encoding.ts";
import { countLineEnds, countLines } from "../text/lines.ts";
import { foldLineEnds } from "../text/spans.ts";
import { defineTool, type ReadHost, type ToolContext, ToolError } from "../tool.ts";
import { elisionIn, losesText } from "./lost-text.ts";

export const writeFile = defineTool({
  name: "write_file",
  op: "paste",
  args: ["path", "content"],
  description: "Create a file, with its folders, or replace all of one. To change part of a file, use edit_file.",
  level: "write",
  input: z.strictObject({ path: z.string().min(1), content: z.string() }),
  prepare({ path, content }, { folder, files, seen, forModel }: ToolContext<ReadHost>) {
    if (/[\\/]$/.test(path)) throw new ToolError(`${path} names a folder. Name a file in it.`);
    const place = folder.locate(path);
    const before = files.read(place);
    if (files.isStale(place)) {
      const event = before === null ? "was removed" : "has changed";
      throw new ToolError(`${place.shown} ${event} since you last read it. Nothing was written; read it again first.`);
    }
    const after = before === null || isBinary(before) ? Buffer.from(content) : inFormOf(before, content);
    if (forModel && before?.length && !before.equals(after)) {
      const wayOut = "Nothing was written. Change parts with edit_file, or";
      const old = decodeText(before);
      if (seen.get(place.real) === undefined && !files.isStaged(place) && losesText(content, old)) {
        throw new ToolError(
          `${place.shown} exists, and you have not read it. ${wayOut} read it with read_file and then send all of it.`,
        );
      }
      const mark = elisionIn(content, old);
      if (mark) {
        throw new ToolError(
          `The line "${mark}" would replace the text of ${place.shown} that it stands for. ${wayOut} send the whole content. ` +
            "If the line is meant as it stands, add it with edit_file.",
        );
      }
    }
    const lines = countLines(content);
    const outcome = plural(lines, "line");
    return {
      summary: `write ${place.shown}`,
      changes: [{ place, before, after }],
      execute: () => ({
        text: `${before === null ? "Created" : "Wrote"} ${place.shown} (${outcome}).`,
        outcome,
        details: { counts: { lines } },
      }),
    };
  },
});

/** `content` with the encoding, the mark and the prevailing line end of the file that it replaces. */
function inFormOf(existing: Buffer, content: string): Buffer {
  const { encoding, mark } = formOf(existing);
  const old = decodeText(existing);
  const crlfCount = old.length - foldLineEnds(old).length;
  const lfCount = countLineEnds(old, 0, old.length) - crlfCount;
  const unmarked = mark.length > 0 ? content.replace(/^\ufeff/, "") : content;
  const text = crlfCount > lfCount ? unmarked.replace(/\r?\n/g, "\r\n") : unmarked;
  return Buffer.concat([mark, encodeText(text, encoding)]);
}
