import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import { withinTimeLimit } from "../../../protocol/json/time-limit.ts";
import type { ClientToolDefinition } from "../../../protocol/settings/profile.ts";
import { oneLine } from "../../../protocol/text.ts";
import { defineTool, type ToolOutput } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

export type CallClient = (tool: string, input: JsonObject, signal: AbortSignal) => Promise<ToolOutput>;

/** A tool that a client defined and runs. Its input is checked against its schema here, like any other tool's. */
export function clientTool(definition: ClientToolDefinition, callClient: CallClient): AgentTool {
  const { name, description, inputSchema, level = "read" } = definition;
  const tool = defineTool({
    name,
    description,
    level,
    isRepeatable: false,
    input: timeLimited(z.fromJSONSchema(inputSchema)).pipe(JsonObject),
    prepare: (input, { signal }) => ({
      summary: `${name} ${level === "read" ? oneLine(JSON.stringify(input), 100) : JSON.stringify(input)}`,
      execute: () => callClient(name, input, signal),
    }),
  });
  return { ...tool, fromClient: true, inputSchema: () => inputSchema };
}

/** A schema's `pattern` can backtrack without end on what the model sends. */
function timeLimited(schema: z.ZodType): z.ZodType {
  return z.unknown().transform((input, context) => {
    const result = withinTimeLimit(() => schema.safeParse(input));
    if (!result) context.addIssue("checking it against the tool's schema took too long. Send shorter values");
    for (const issue of result?.error?.issues ?? []) context.addIssue({ ...issue });
    return result?.data;
  });
}
