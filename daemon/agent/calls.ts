import type { ToolCallBlock, ToolResult } from "../../protocol/content/content.ts";
import { schedulingOf, type ToolRuntime } from "../../tools/runner/runtime.ts";
import { DEFAULT_BUDGET, runStage } from "../../tools/runner/stage.ts";
import type { Transcript } from "../log/transcript.ts";
import type { AgentHost } from "./tools/agent-tool.ts";
import { realCall } from "./tools/aliases.ts";

const MOST_AT_ONCE = 16;

/** The runtime for one call of the model's. */
export interface CallRuntime extends ToolRuntime<AgentHost> {
  /** Commits the call's one result. */
  record(tool: string, result: ToolResult): Promise<void>;
}

/** Runs the last reply's open calls: reads that stand together at once, all others one by one and in order. */
export async function runOpenCalls(
  transcript: Transcript,
  runtimeFor: (call: ToolCallBlock) => CallRuntime,
  resultRoom: number,
): Promise<void> {
  const budget = Math.min(DEFAULT_BUDGET, resultRoom);
  const running: Promise<void>[] = [];
  // Every call must have settled before an error ends the turn, or one could log its result after the turn's end.
  const settle = async (): Promise<void> => {
    const failed = (await Promise.allSettled(running.splice(0))).find((outcome) => outcome.status === "rejected");
    if (failed) throw failed.reason;
  };

  for (const block of transcript.openCalls()) {
    const runtime = runtimeFor(block);
    const call = realCall({ tool: block.name, input: block.input }, runtime.tools);
    const isParallel = schedulingOf(call, runtime) === "parallel";
    if (!isParallel || running.length === MOST_AT_ONCE) await settle();
    running.push(
      runStage([call], runtime, budget).then(async ([result]) => {
        if (!result) return;
        await runtime.record(call.tool, result);
        if (!result.calls) runtime.finished?.([call], [result]);
      }),
    );
    if (!isParallel) await settle();
  }
  await settle();
}
