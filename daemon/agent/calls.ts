import type { ToolCallBlock, ToolResult } from "../../protocol/content/content.ts";
import { type Door, levelOf } from "../../tools/door.ts";
import { DEFAULT_BUDGET, runStage } from "../../tools/stage.ts";
import type { AgentHost } from "./tools/agent-tool.ts";
import { realCall } from "./tools/aliases.ts";
import type { Transcript } from "./transcript.ts";

const MOST_AT_ONCE = 16;

/** The door for one call of the model's. */
export interface CallDoor extends Door<AgentHost> {
  /** Commits the call's one result. */
  record(tool: string, result: ToolResult): Promise<void>;
}

/** Runs the last reply's open calls: reads that stand together at once, all others one by one and in order. */
export async function runOpenCalls(
  transcript: Transcript,
  doorFor: (call: ToolCallBlock) => CallDoor,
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
    const door = doorFor(block);
    const call = realCall({ tool: block.name, input: block.input }, door.tools);
    const isRead = levelOf(call, door) === "read";
    if (!isRead || running.length === MOST_AT_ONCE) await settle();
    running.push(
      runStage([call], door, budget).then(async ([result]) => {
        if (!result) return;
        await door.record(call.tool, result);
        if (!result.calls) door.finished?.([call], [result]);
      }),
    );
    if (!isRead) await settle();
  }
  await settle();
}
