import { isDeepStrictEqual } from "node:util";
import type { ToolCall, ToolResult } from "../../protocol/content/content.ts";
import type { ToolEffect } from "../../protocol/content/tool-details.ts";
import { middleCut } from "../../protocol/text.ts";
import { fairShare } from "../budget.ts";
import { failure } from "../results.ts";
import type { ToolOutput } from "../tool.ts";
import type { WorkspaceHost } from "./host.ts";
import { type Scheduling, schedulingOf, type ToolRuntime } from "./runtime.ts";
import { DEFAULT_BUDGET, runStage } from "./stage.ts";

/** In characters, for all of a batch's results together. */
const BATCH_BUDGET = 100_000;
/** Enough for a few lines and the note that says how to get the rest. */
const LEAST_SHARE = 600;

export interface BatchOptions {
  budget?: number;
  /** The results of the first calls, from before a restart. Those calls are not run again. */
  done?: ToolResult[];
  /** Gets the results so far that are not yet in `done`, before each further stage. */
  onProgress?(results: ToolResult[]): Promise<void>;
}

/**
 * Runs calls in order. Reads that stand together run at once, the writes between two commands are all or nothing,
 * and once a write has failed only reads go on. `runtimeAt` gives the runtime for the stage that starts at a call.
 */
export async function runBatch<Host extends WorkspaceHost>(
  calls: ToolCall[],
  runtimeAt: (index: number) => ToolRuntime<Host>,
  { budget = BATCH_BUDGET, done = [], onProgress }: BatchOptions = {},
): Promise<ToolResult[]> {
  const first = runtimeAt(0);
  const schedule = calls.map((call) => schedulingOf(call, first));
  const results = [...done];
  let reported = done.length;
  while (results.length < calls.length) {
    const start = results.length;
    const tool = calls[start]?.tool ?? "";
    const obstacle = obstacleAfter(results, calls, schedule, first.tools.get(tool)?.needsSuccess);
    if (obstacle) {
      results.push(failure(tool, `Not run, because ${obstacle}.`));
      continue;
    }
    if (reported < start) {
      await onProgress?.(results.slice(reported));
      reported = start;
    }
    const runtime = runtimeAt(start);
    runtime.host.signal.throwIfAborted();
    const stage = calls.slice(start, stageEnd(schedule, start));
    const left = budget - results.reduce((sum, { text }) => sum + text.length, 0);
    const share = Math.max(LEAST_SHARE, Math.floor(left / (calls.length - start)));
    const most = Math.max(DEFAULT_BUDGET, budget === BATCH_BUDGET ? 0 : budget);
    const staged =
      schedule[start] === "parallel"
        ? await runReads(stage, runtime, share * stage.length, most)
        : await runStage(stage, runtime, Math.min(share, most));
    runtime.finished?.(stage, staged);
    results.push(...staged);
  }
  return results;
}

/** Why the call that follows these results must not run, if it must not. */
function obstacleAfter(
  results: ToolResult[],
  calls: ToolCall[],
  schedule: Scheduling[],
  needsSuccess = false,
): string | undefined {
  if (schedule[results.length] === "parallel") return undefined;
  const failedWrites = results.flatMap((result, index) =>
    !result.ok && schedule[index] === "changeSet" ? [index] : [],
  );
  // A write that fell with another has the effect of its plan. The one that could not be prepared has none.
  const cause = failedWrites.find((index) => !results[index]?.details?.effect) ?? failedWrites[0];
  if (cause !== undefined) return `call ${cause + 1} ${cause === failedWrites[0] ? "was not applied" : "failed"}`;
  if (!needsSuccess) return undefined;
  const passedLater = (index: number): boolean =>
    results.some(({ ok }, later) => ok && later > index && isDeepStrictEqual(calls[later], calls[index]));
  const failed = results.findIndex(({ ok }, index) => !ok && !passedLater(index));
  return failed === -1 ? undefined : `call ${failed + 1} failed`;
}

/**
 * What small results leave unused goes to the large ones. Only if all do not fit are the largest cut, by their own
 * tools where those may run again.
 */
async function runReads<Host extends WorkspaceHost>(
  calls: ToolCall[],
  runtime: ToolRuntime<Host>,
  budget: number,
  most: number,
): Promise<ToolResult[]> {
  const whole = await runStage(calls, runtime, Math.min(budget, most));
  const sizes = whole.map(({ text }) => text.length);
  const share = calls.length === 1 ? Number.POSITIVE_INFINITY : fairShare(sizes, budget);
  const isOver = ({ text }: ToolResult): boolean => text.length > share;
  const again = calls.filter(
    (call, index) => (sizes[index] ?? 0) > share && runtime.tools.get(call.tool)?.isRepeatable,
  );
  const remade = again.length > 0 ? await runStage(again, runtime, share) : [];
  return whole.map((result, index) => {
    if (!isOver(result)) return result;
    return (
      (again.includes(calls[index] as ToolCall) && remade.shift()) || { ...result, text: middleCut(result.text, share) }
    );
  });
}

function stageEnd(schedule: Scheduling[], start: number): number {
  const next = (wanted: (scheduling: Scheduling) => boolean): number => {
    const found = schedule.findIndex((scheduling, index) => index > start && wanted(scheduling));
    return found === -1 ? schedule.length : found;
  };
  if (schedule[start] === "alone") return start + 1;
  if (schedule[start] === "parallel") return next((scheduling) => scheduling !== "parallel");
  return schedule.lastIndexOf("changeSet", next((scheduling) => scheduling === "alone") - 1) + 1;
}

/** Several results as one, each under its header. */
export function joinResults(results: ToolResult[]): ToolOutput & Pick<ToolResult, "ok" | "outcome"> {
  const failed = results.filter(({ ok }) => !ok).length;
  return {
    ok: failed === 0,
    text: results.map(({ ok, summary, text }) => `--- ${summary} --- ${ok ? "ok" : "failed"}\n${text}`).join("\n"),
    budget: BATCH_BUDGET + results.length * 1000,
    outcome: failed > 0 ? `${failed} failed` : "",
    images: results.some(({ images }) => images) ? results.flatMap(({ images }) => images ?? []) : undefined,
    diff: results.map(({ diff }) => diff ?? "").join("") || undefined,
    details: { effect: strongestEffect(results), counts: { passed: results.length - failed, failed } },
    calls: stepsOf(results),
  };
}

function strongestEffect(results: ToolResult[]): ToolEffect {
  const strongestFirst = ["command", "write", "fetch"] as const;
  return strongestFirst.find((effect) => results.some(({ details }) => details?.effect === effect)) ?? "read";
}

/** A step points into the batch's diff, so that no diff is stored twice. */
function stepsOf(results: ToolResult[]): ToolResult["calls"] {
  let end = 0;
  return results.map(({ ok, summary, outcome, ms, diff = "", details }) => {
    const start = end;
    end += diff.length;
    return { ok, summary, outcome, ms, details: diff ? { ...details, diffRange: { start, end } } : details };
  });
}
