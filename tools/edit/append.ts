import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { countLines } from "../text/lines.ts";
import { SourceText } from "../text/spans.ts";
import { defineTool, ToolError } from "../tool.ts";

export const append = defineTool({
  name: "append",
  args: ["path", "content..."],
  partOf: "edit_file",
  description: "Add text at a file's end, on a new line. A missing file is created.",
  level: "write",
  input: z.strictObject({ path: z.string().min(1), content: z.string().min(1) }),
  prepare({ path, content }, { folder, files }) {
    if (/[\\/]$/.test(path)) throw new ToolError(`${path} names a folder. Name a file in it.`);
    const place = folder.locate(path);
    const before = files.read(place);
    const source = new SourceText(before ?? Buffer.alloc(0));
    const end = source.text.length;
    const needsBreak = end > 0 && !source.text.endsWith("\n") && !/^\r?\n/.test(content);
    const needsEnd = source.text.endsWith("\n") && !content.endsWith("\n");
    const after = source.replace([{ start: end, end }], `${needsBreak ? "\n" : ""}${content}${needsEnd ? "\n" : ""}`);
    const lines = countLines(content);
    const outcome = plural(lines, "line");
    return {
      summary: `append to ${place.shown}`,
      changes: [{ place, before, after }],
      execute: () => ({
        text: `${before ? "Appended to" : "Created"} ${place.shown} (${outcome}).`,
        outcome,
        details: { counts: { lines } },
      }),
    };
  },
});
