import * as z from "zod";
import { compileOutputSchema } from "../../../protocol/json/output-schema.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

export const setOutput: AgentTool = defineTool({
  name: "set_output",
  description: "Hand over the result of your task as data. It is what the caller gets, in place of your last message.",
  level: "read",
  input: z.strictObject({
    output: z
      .unknown()
      .refine((value) => value !== undefined, "is required")
      .describe("Any JSON value"),
  }),
  async prepare({ output }, { record, turn }) {
    const faults = turn.outputSchema && (await compileOutputSchema(turn.outputSchema))(output);
    if (faults) throw new ToolError(`That does not fit the schema: ${faults}. Call set_output again.`);
    return {
      summary: "set output",
      execute() {
        record({ type: "output.set", turnId: turn.id, output });
        return { text: "The output is set." };
      },
    };
  },
});
