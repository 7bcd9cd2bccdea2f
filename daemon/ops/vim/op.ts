import * as z from "zod";
import { isBinary } from "../../../tools/text/encoding.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import type { Op } from "../built-in/op.ts";

export const vim: Op = defineTool({
  name: "vim",
  args: ["path", "ex..."],
  description: "Edit a file with Vim's commands. Vim or Neovim gets a copy, and no shell, network or other file.",
  level: "write",
  input: z.strictObject({
    path: z.string().min(1),
    ex: z.string().optional().describe("Ex commands, one a line. The cursor starts on line 1"),
    keys: z.string().optional().describe("Typed in normal mode after `ex`, as in cwnew<Esc>"),
  }),
  async prepare({ path, ex = "", keys = "" }, context) {
    if (!ex && !keys) throw new ToolError("Give Ex commands as in vim:PATH:%s/old/new/g, or `keys` in the JSON input.");
    const place = context.folder.locate(path);
    const summary = `vim ${place.shown}`;
    context.requireWritable("vim", summary);
    const before = context.files.read(place);
    if (!before) throw new ToolError(`${place.shown} does not exist.`);
    if (isBinary(before)) throw new ToolError(`${place.shown} is a binary file.`);
    const after = await (await import("./edit.ts")).editInVim(before, { ex, keys }, context);
    if (after.equals(before)) throw new ToolError(`The commands left ${place.shown} as it was.`);
    return {
      summary,
      changes: [{ place, before, after }],
      execute: () => ({ text: `Edited ${place.shown}.`, outcome: "edited" }),
    };
  },
});
