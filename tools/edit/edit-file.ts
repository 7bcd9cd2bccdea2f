import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { decodeText } from "../text/encoding.ts";
import { showNearest } from "../text/nearest-text.ts";
import { SourceText, type Span } from "../text/spans.ts";
import { defineTool, ToolError } from "../tool.ts";

const LISTED_LINES = 10;

export const editFile = defineTool({
  name: "edit_file",
  op: "edit",
  args: ["path", "old_string", "new_string"],
  description:
    "Replace text in a file. old_string must match exactly once, white space included, unless replace_all is set. " +
    "Leave out read_file's line numbers. Line ends and encoding are kept.",
  level: "write",
  input: z.strictObject({
    path: z.string().min(1),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  prepare({ path, old_string, new_string, replace_all }, { folder, files, budget }) {
    if (old_string === "") throw new ToolError("old_string is empty. To create or replace a file, use write_file.");
    if (old_string === new_string) throw new ToolError("old_string and new_string are the same: nothing to change.");
    const place = folder.locate(path);
    const before = files.read(place);
    if (before === null) throw new ToolError(`${place.shown} does not exist. To create it, use write_file.`);

    const source = new SourceText(before);
    const { spans, overlaps } = source.find(old_string);
    if (spans.length === 0)
      throw new ToolError(
        `old_string was not found in ${place.shown}. ${showNearest(decodeText(before), old_string, budget)}`,
      );
    const where = describeLines(source, spans);
    if (!replace_all && (spans.length > 1 || overlaps)) {
      const times = overlaps ? "overlapping places" : `${spans.length} times`;
      throw new ToolError(
        `old_string matches ${times} in ${place.shown} (${where}). Add surrounding text to pick one, or set replace_all.`,
      );
    }

    const after = source.replace(spans, new_string);
    if (after.equals(before))
      throw new ToolError("Only line ends differ, and edits keep them. Use a command for that.");
    const outcome = plural(spans.length, "replacement");
    return {
      summary: `edit ${place.shown}`,
      changes: [{ place, before, after }],
      execute: () => ({
        text: `Edited ${place.shown}: ${outcome} (${where}).`,
        outcome,
        details: { counts: { replacements: spans.length } },
      }),
    };
  },
});

function describeLines(source: SourceText, spans: Span[]): string {
  const lines = [...new Set(source.linesOf(spans.slice(0, LISTED_LINES)))];
  return `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}${spans.length > LISTED_LINES ? ", …" : ""}`;
}
