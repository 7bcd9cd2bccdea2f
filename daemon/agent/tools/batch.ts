import * as z from "zod";
import { LIMITS } from "../../../protocol/limits.ts";
import { firstSentence, plural } from "../../../protocol/text.ts";
import { type Described, jsonUsage } from "../../../tools/colon-form.ts";
import { joinResults } from "../../../tools/runner/batch-runner.ts";
import { DEFAULT_BUDGET } from "../../../tools/runner/stage.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

const batch: AgentTool = defineTool({
  name: "batch",
  description:
    "Run several tool calls in one step, in order. Its writes are all or nothing, under one approval; " +
    "a command after them sees them.",
  // Each call of the batch goes through the gate by itself.
  level: "read",
  runsAlone: true,
  isRepeatable: true,
  input: z.strictObject({
    calls: z
      .array(z.strictObject({ tool: z.string(), input: z.looseObject({}).default({}) }))
      .min(1)
      .max(LIMITS.batchCalls),
  }),
  prepare({ calls }, { runCalls, budget }) {
    if (calls.some(({ tool }) => tool === "batch")) throw new ToolError("A batch cannot hold another batch.");
    const alone = calls.find(({ tool }) => tool === "task_completed" || tool === "set_messages");
    if (alone) throw new ToolError(`Call ${alone.tool} by itself, not in a batch.`);
    return {
      summary: `batch of ${plural(calls.length, "call")}`,
      // A batch has room of its own, unless it shares a reply with other calls or the window is small.
      execute: async () => joinResults(await runCalls(calls, budget < DEFAULT_BUDGET ? budget : undefined)),
    };
  },
});

/** `inner` are the tools that can be called only from here, and so are described here. */
export function batchTool(inner: Described[]): AgentTool {
  const lines = inner.map((tool) => `\n${jsonUsage(tool)}: ${firstSentence(tool.description)}`);
  return lines.length > 0 ? { ...batch, description: `${batch.description} It also takes:${lines.join("")}` } : batch;
}
