import * as z from "zod";
import { defineTool, type ReadHost, type ToolContext } from "../tool.ts";
import { readFile } from "./read-file.ts";

export const head = defineTool({
  name: "head",
  args: ["path", "lines"],
  partOf: "read_file",
  description: "A file's first lines.",
  level: "read",
  input: z.strictObject({ path: z.string().min(1), lines: z.int().min(1).optional().describe("Default 20") }),
  async prepare({ path, lines = 20 }, context: ToolContext<ReadHost>) {
    const plan = await readFile.prepare({ path, limit: lines, raw: true }, context);
    return { ...plan, summary: `head ${context.folder.locate(path).shown}` };
  },
});
