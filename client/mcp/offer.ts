import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod";
import { JsonObject, type ToolInfo } from "../../protocol/content/content.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { firstSentence } from "../../protocol/text.ts";
import { WAIT_TOOL } from "./wait.ts";

export const BatchInput = z.strictObject({
  calls: z
    .array(z.strictObject({ tool: z.string(), input: JsonObject.default({}) }))
    .min(1)
    .max(LIMITS.batchCalls),
});

/** Each tool that reads stands alone. Whatever writes goes through `batch`, so a client has one tool to ask about. */
export function offer(tools: ToolInfo[], readOnly: boolean): Tool[] {
  const builtIn = tools.filter(({ kind }) => kind === "workspace");
  const readers = builtIn.filter(({ level }) => level === "read");
  const writers = builtIn.filter(({ level }) => level === "write");
  const reading = "Run several of this server's tools in one step. Reads run at once.";
  const writing = [
    `${reading} Writes apply in order, all or nothing, and the user can undo them. It also takes:`,
    ...writers.map(({ usage, description }) => `${usage}: ${firstSentence(description)}`),
    "help {op}: Explain one tool and its fields.",
  ].join("\n");
  const batch = {
    name: "batch",
    description: readOnly ? reading : writing,
    inputSchema: z.toJSONSchema(BatchInput, { io: "input" }),
  };
  return [describe(batch, readOnly), ...readers.map((tool) => describe(tool, true)), describe(WAIT_TOOL, true)];
}

function describe(
  { name, description, inputSchema }: Pick<ToolInfo, "name" | "description" | "inputSchema">,
  readOnly: boolean,
): Tool {
  return {
    name,
    description,
    inputSchema: { ...inputSchema, type: "object" },
    annotations: { readOnlyHint: readOnly, destructiveHint: !readOnly, idempotentHint: readOnly, openWorldHint: false },
  };
}
