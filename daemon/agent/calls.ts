import type { ToolCall, ToolCallBlock, ToolResult } from "../../protocol/content/content.ts";
import { failure } from "../../tools/results.ts";
import { schedulingOf, type ToolRuntime } from "../../tools/runner/runtime.ts";
import { DEFAULT_BUDGET, runStage } from "../../tools/runner/stage.ts";
import type { Transcript } from "../log/transcript.ts";
import { whyUnreadable } from "../providers/common/tool-input.ts";
import type { EarlyReads, EarlyResult } from "./model/early-reads.ts";
import type { AgentHost } from "./tools/agent-tool.ts";
import { realCall } from "./tools/aliases.ts";

const MOST_AT_ONCE = 16;
/** All the results of one reply may take this many times the room of one. */
const REPLY_ROOM = 1.5;
/** Enough for a few lines and the note that says how to get the rest. */
const LEAST_SHARE = 1000;
/** Tools cut at whole lines, so a result that fills this much of its share may have been cut. */
const FULL = 0.7;

/** The runtime for one call of the model's. */
export interface CallRuntime extends ToolRuntime<AgentHost> {
  /** Commits the call's one result. */
  record(tool: string, result: ToolResult): Promise<void>;
}

interface OpenCall {
  block: ToolCallBlock;
  call: ToolCall;
  runtime: CallRuntime;
  /** Set if it was started while the reply was streaming. */
  early?: Promise<EarlyResult | undefined>;
}

/**
 * Runs the last reply's open calls: reads that stand together at once, all others one by one and in order. Each gets
 * an equal share of the room that is left, and cuts its own output to that.
 */
export async function runOpenCalls(
  transcript: Transcript,
  runtimeFor: (call: ToolCallBlock) => CallRuntime,
  resultRoom: number,
  earlyReads: EarlyReads,
): Promise<void> {
  const most = Math.min(DEFAULT_BUDGET, resultRoom);
  const open = (block: ToolCallBlock): OpenCall => {
    const runtime = runtimeFor(block);
    const call = realCall({ tool: block.name, input: block.input }, runtime.tools, runtime.host.folder.root);
    return { block, call, runtime };
  };
  const share = (): number => {
    const left = most * REPLY_ROOM - spentOnReply(transcript);
    return Math.min(most, Math.max(LEAST_SHARE, Math.floor(left / transcript.openCalls().length)));
  };

  /** Reads that filled their share are made again if the others left them much more. */
  const runTogether = async (calls: OpenCall[]): Promise<void> => {
    if (calls.length === 0) return;
    const first = share();
    const full: [OpenCall, ToolResult][] = [];
    await settleAll(calls, async (each) => {
      const result = await run(each, first);
      if (calls.length > 1 && first < most && mayWantMore(each, result, first)) full.push([each, result]);
      else await finish(each, result);
    });
    const second = share();
    await settleAll(full, async ([each, result]) =>
      finish(each, second * FULL > first ? await run(open(each.block), second) : result),
    );
  };

  const reads: OpenCall[] = [];
  const blocks = transcript.openCalls();
  const started = earlyReads.takeFor(blocks);
  for (const block of blocks) {
    const next = { ...open(block), early: started.get(block) };
    const isParallel = schedulingOf(next.call, next.runtime) === "parallel";
    if (!isParallel || reads.length === MOST_AT_ONCE) await runTogether(reads.splice(0));
    if (isParallel) reads.push(next);
    else await runTogether([next]);
  }
  await runTogether(reads);
}

async function run({ block, call, runtime, early }: OpenCall, budget: number): Promise<ToolResult> {
  const made = await early;
  if (made && made.result.text.length <= budget && made.adopt()) {
    runtime.starting?.(made.result.summary);
    return made.result;
  }
  const problem = whyUnreadable(block.input);
  if (problem !== undefined) {
    return failure(call.tool, `Not run: the arguments are not a valid JSON object (${problem}). Send the call again.`);
  }
  const [result] = await runStage([call], runtime, budget);
  return result as ToolResult;
}

async function finish({ call, runtime }: OpenCall, result: ToolResult): Promise<void> {
  await runtime.record(call.tool, result);
  if (!result.calls) runtime.finished?.([call], [result]);
}

function mayWantMore({ call, runtime }: OpenCall, { text, details }: ToolResult, share: number): boolean {
  const isRepeatable = runtime.tools.get(call.tool)?.isRepeatable === true;
  return isRepeatable && details?.effect === "read" && text.length > share * FULL;
}

/** In characters. It is read from the log, so it holds across a restart. */
function spentOnReply({ events }: Transcript): number {
  const since = events.slice(events.findLastIndex(({ type }) => type === "assistant.message"));
  return since.reduce((sum, event) => sum + (event.type === "tool.finished" ? event.text.length : 0), 0);
}

/** Every call must have settled before an error ends the turn, or one could log its result after the turn's end. */
async function settleAll<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  const failed = (await Promise.allSettled(items.map(work))).find((outcome) => outcome.status === "rejected");
  if (failed) throw failed.reason;
}
