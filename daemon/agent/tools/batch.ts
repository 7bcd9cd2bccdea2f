import * as z from "zod";
import type { ToolResult } from "../../../protocol/content/content.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { firstSentence, middleCut, plural } from "../../../protocol/text.ts";
import { fairShare, NOTE_ROOM } from "../../../tools/budget.ts";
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
      execute: async () => joinResults(within(budget, await runCalls(calls))),
    };
  },
});

/** A batch has room of its own, unless it shares a reply with other calls or the window is small. */
function within(budget: number, results: ToolResult[]): ToolResult[] {
  if (budget >= DEFAULT_BUDGET) return results;
  const sizes = results.map(({ text }) => text.length);
  const share = Math.max(NOTE_ROOM, fairShare(sizes, budget));
  const note = "[Cut to fit beside the other results. For the rest, make this call alone or ask for less.]";
  return results.map((result) =>
    result.text.length > share ? { ...result, text: `${middleCut(result.text, share)}\n${note}` } : result,
  );
}

/** `inner` are the tools that can be called only from here, and so are described here. */
export function batchTool(inner: Described[]): AgentTool {
  const lines = inner.map((tool) => `\n${jsonUsage(tool)}: ${firstSentence(tool.description)}`);
  return lines.length > 0 ? { ...batch, description: `${batch.description} It also takes:${lines.join("")}` } : batch;
}
