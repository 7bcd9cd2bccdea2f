import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { countLines, Lines } from "../text/lines.ts";
import { SourceText, withoutLineEnd } from "../text/spans.ts";
import { defineTool, ToolError } from "../tool.ts";

export const replaceLines = defineTool({
  name: "replace_lines",
  args: ["path", "start", "end", "content..."],
  partOf: "edit_file",
  description:
    "Replace lines start to end, numbered as earlier calls leave them. " +
    "Lines count from 1. Empty content deletes them, and end = start - 1 inserts before start.",
  level: "write",
  input: z.strictObject({ path: z.string().min(1), start: z.int().min(1), end: z.int().min(0), content: z.string() }),
  prepare({ path, start, end, content }, { folder, files }) {
    const place = folder.locate(path);
    const before = files.read(place);
    if (before === null) throw new ToolError(`${place.shown} does not exist. To create it, use write_file.`);
    if (files.isStale(place)) {
      throw new ToolError(
        `${place.shown} has changed since you read it, so its line numbers may be off. Read it again.`,
      );
    }
    const source = new SourceText(before);
    const lines = new Lines(source.text);
    if (end < start - 1) throw new ToolError(`end is before start. To insert before line ${start}, give ${start - 1}.`);
    if (end > lines.length) {
      throw new ToolError(`Line ${end} is past the end: ${place.shown} has ${plural(lines.length, "line")}.`);
    }

    const span = { start: lines.offsetOf(start - 1) ?? 0, end: lines.offsetOf(end) ?? 0 };
    let text = content === "" || content.endsWith("\n") ? content : `${content}\n`;
    // A file that has no line end after its last line stays that way.
    if (text !== "" && end === lines.length && lines.at(end - 1)?.endsWith("\n") === false) {
      text = (start > end ? "\n" : "") + withoutLineEnd(text);
    }
    const outcome = `${plural(end - start + 1, "line")} became ${countLines(content)}`;
    return {
      summary: `edit ${place.shown}`,
      changes: [{ place, before, after: source.replace([span], text) }],
      execute: () => ({ text: `Edited ${place.shown}: at line ${start}, ${outcome}.`, outcome }),
    };
  },
});
