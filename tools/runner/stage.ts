import type { Level, ToolCall, ToolResult } from "../../protocol/content/content.ts";
import type { ToolDetails } from "../../protocol/content/tool-details.ts";
import { HearthError } from "../../protocol/errors.ts";
import { type ChangeDescription, describeInStretches } from "../changes/diff.ts";
import { Overlay } from "../changes/overlay.ts";
import { FileMoved } from "../changes/writer.ts";
import type { FileChange } from "../file-change.ts";
import { refuseIfUnsaved } from "../files/unsaved.ts";
import { forEachInStretches, pauseIfLarge } from "../pace.ts";
import { resultOf } from "../results.ts";
import { versionOf } from "../seen-files.ts";
import { refuseStandIns } from "../text/legacy-text.ts";
import { Declined, effectOf, type Plan, type Tool, ToolError } from "../tool.ts";
import { callAction, proveAndBind, readAction, writeAction } from "./actions.ts";
import { CheckedWrite } from "./checked-write.ts";
import { refuseIfHeldBack } from "./held-back.ts";
import type { WorkspaceHost } from "./host.ts";
import { nearNames } from "./near-names.ts";
import { failureBeforePlan, failureOfCall } from "./refusal.ts";
import { schedulingOf, type ToolRuntime } from "./runtime.ts";
import { ScreenedFolder } from "./screened-folder.ts";

export const DEFAULT_BUDGET = 40_000;
const MOST_PREPARATIONS = 5;

interface Ready {
  call: ToolCall;
  level: Level;
  plan: Plan;
  notices: string[];
  /** What the result will say, whether or not the call goes ahead. */
  details: ToolDetails;
}

/**
 * Takes calls through prepare, gate and execute as one step: their changes get one approval and are committed
 * together or not at all. A single call is a stage of one.
 */
export async function runStage<Host extends WorkspaceHost>(
  calls: ToolCall[],
  runtime: ToolRuntime<Host>,
  budget = DEFAULT_BUDGET,
): Promise<ToolResult[]> {
  for (let preparation = 1; ; preparation++) {
    const files = new Overlay(runtime.host.seen);
    const prepared: (Ready | ToolResult)[] = [];
    for (const call of calls) prepared.push(await prepare(call, runtime, files, budget));
    const ready = prepared.filter((item) => "plan" in item);

    const abandon = (reason: unknown): Promise<ToolResult[]> =>
      Promise.all(prepared.map((item) => ("plan" in item ? withoutChanges(item, reason, runtime, budget) : item)));
    const broken = calls.find(
      (call, index) => !ready.includes(prepared[index] as Ready) && schedulingOf(call, runtime) !== "parallel",
    );
    if (broken)
      return abandon(new ToolError(`Not applied, because a call of ${broken.tool} in the same batch failed.`));

    const checked = new CheckedWrite(
      ready.map(({ plan }) => plan),
      runtime.host,
    );
    let written: ChangeDescription | undefined;
    try {
      written = await admit(ready, files.changes(), checked, runtime);
    } catch (error) {
      runtime.host.signal.throwIfAborted();
      if (error instanceof FileMoved && preparation < MOST_PREPARATIONS) continue;
      if (error instanceof HearthError) throw error;
      return abandon(error);
    }
    const results = await executeAll(prepared, runtime.host, budget, calls.length === 1 ? written : undefined);
    checked.updateSeen();
    for (const [index, result] of results.entries()) {
      const item = prepared[index];
      if (!item || !("plan" in item)) continue;
      const amended = checked.amend(item.plan, result);
      results[index] = (await runtime.afterTool?.(item.call, amended, item.plan.changes)) ?? amended;
    }
    return results;
  }
}

async function prepare<Host extends WorkspaceHost>(
  call: ToolCall,
  runtime: ToolRuntime<Host>,
  files: Overlay,
  budget: number,
): Promise<Ready | ToolResult> {
  const tool = runtime.tools.get(call.tool);
  try {
    if (!tool) refuseIfHeldBack(call.tool, runtime.host.project());
    if (!tool) throw new ToolError(unknownTool(call.tool, [...runtime.tools.keys()], runtime.host));
    if (runtime.hadBegun && !tool.isRepeatable)
      throw new Declined(
        "Outcome unknown: Hearth stopped while this was running.",
        "Check its effect before repeating it.",
      );
    const meant = (await runtime.beforeTool?.(call)) ?? call;
    const plan = await screenedPlan(tool, meant, runtime, { files, budget });
    const changes = plan.changes ?? [];
    await runtime.beforeChanges?.(call, changes);
    await pauseIfLarge(changes);
    for (const change of changes) refuseStandIns(change, call.input);
    const notices = changes
      .filter(({ place }) => files.isStale(place))
      .map(
        ({ place }) =>
          `Note: ${place.shown} had changed on disk since you read it. Read it again before relying on it.`,
      );
    for (const change of changes) files.stage(change);
    const level = plan.level ?? tool.level;
    return { call, level, plan, notices, details: { effect: effectOf(plan, level), ...plan.details } };
  } catch (error) {
    if (runtime.host.signal.aborted && error === runtime.host.signal.reason) throw error;
    return failureBeforePlan(call, tool, error, runtime.host);
  }
}

function unknownTool(name: string, names: string[], { forModel }: WorkspaceHost): string {
  const near = forModel ? nearNames(name, names) : [];
  const hint = near.length > 0 ? ` Nearest: ${near.join(", ")}.` : "";
  return `There is no tool ${name}.${hint} The tools are: ${names.join(", ")}.`;
}

async function screenedPlan<Host extends WorkspaceHost>(
  tool: Tool<Host>,
  { input }: ToolCall,
  runtime: ToolRuntime<Host>,
  stage: { files: Overlay; budget: number },
): Promise<Plan> {
  const context = { ...runtime.host, ...stage, authorize: runtime.authorize, requireWritable: runtime.requireWritable };
  const screen = runtime.screen?.();
  if (!screen) return tool.prepare(input, context);
  const folder = new ScreenedFolder(runtime.host.folder, screen.restrictionOn);
  const readBefore = stage.files.reads.length;
  let plan: Plan;
  try {
    plan = await tool.prepare(input, { ...context, folder });
  } catch (error) {
    // A change to text that is only in the user's editor fails as "not found", which hides the cause.
    const last = stage.files.reads.slice(readBefore).at(-1);
    if (last && tool.level === "write") await refuseIfUnsaved(last, runtime.host);
    throw error;
  } finally {
    // A failure may quote the file, so it needs the same permission.
    if (folder.restricted.length > 0) await screen.authorize(readAction(tool.name, folder.restricted));
  }
  if ((plan.level ?? tool.level) === "read")
    await screen.authorize(callAction(tool.name, "read", plan, input, folder.root));
  return plan;
}

/** Gets every permission that the stage needs and commits its changes. Returns their description. */
async function admit<Host extends WorkspaceHost>(
  ready: Ready[],
  asked: FileChange[],
  checked: CheckedWrite,
  runtime: ToolRuntime<Host>,
): Promise<ChangeDescription | undefined> {
  const writers = ready.filter(({ plan }) => plan.changes);
  const actions = ready
    .filter(({ plan, level }) => level !== "read" && !plan.changes)
    .map(({ call, level, plan }) => ({
      ...callAction(call.tool, level, plan, call.input, runtime.host.folder.root),
      proveReadOnly: () => proveAndBind(plan, runtime),
    }));
  const tool = writers.length > 1 ? "batch" : writers[0]?.call.tool;
  if (tool && asked.length > 0) runtime.requireWritable(tool, summarize(writers));
  const changes = await checked.review(asked);
  await pauseIfLarge(changes);
  const written = changes.length > 0 ? await describeInStretches(changes) : undefined;
  const write =
    tool && written
      ? { ...writeAction(tool, summarize(writers), changes, written), tools: writers.map(({ call }) => call.tool) }
      : undefined;

  for (const change of changes) {
    // The journal needs these versions within its transaction, where there can be no pause.
    for (const bytes of [change.before, change.after]) {
      await pauseIfLarge([change]);
      versionOf(bytes);
    }
  }
  await pauseIfLarge(changes);
  for (const action of write ? [...actions, write] : actions) await runtime.authorize(action);
  runtime.host.signal.throwIfAborted();
  const onBegin = (): void => runtime.starting?.(summarize(ready));
  if (write) await checked.commit(changes, (verify) => runtime.commit(changes, { onBegin, verify }));
  else onBegin();
  await pauseIfLarge(changes);
  return write && written;
}

function summarize(ready: Ready[]): string {
  return [...new Set(ready.map(({ plan }) => plan.summary))].join(", ");
}

/** A read may have seen changes that will now never happen, so the read is run again on its own. */
async function withoutChanges<Host extends WorkspaceHost>(
  { call, plan, details }: Ready,
  reason: unknown,
  runtime: ToolRuntime<Host>,
  budget: number,
): Promise<ToolResult> {
  const [again] =
    schedulingOf(call, runtime) === "parallel" && plan.level === undefined
      ? await runStage([call], runtime, budget)
      : [];
  return again ?? failureOfCall(call, plan.summary, reason, details);
}

/** In order where there are writes, since each moves on what the caller has seen; otherwise all at once. */
async function executeAll(
  prepared: (Ready | ToolResult)[],
  host: WorkspaceHost,
  budget: number,
  written: ChangeDescription | undefined,
): Promise<ToolResult[]> {
  const finish = (item: Ready | ToolResult) => ("plan" in item ? execute(item, host, budget, written) : item);
  if (!prepared.some((item) => "plan" in item && item.plan.changes)) return Promise.all(prepared.map(finish));
  const results: ToolResult[] = [];
  for (const item of prepared) results.push(await finish(item));
  return results;
}

async function execute(
  ready: Ready,
  { seen, signal }: WorkspaceHost,
  budget: number,
  written?: ChangeDescription,
): Promise<ToolResult> {
  const { call, plan, notices, details } = ready;
  const start = performance.now();
  await forEachInStretches(plan.changes ?? [], ({ place, before, after }) => {
    // A caller that was behind stays behind: its edit did not show it the rest of the file.
    const version = seen.get(place.real);
    if (version === undefined || version === versionOf(before)) seen.set(place.real, versionOf(after));
  });
  try {
    const result = resultOf(plan.summary, await plan.execute(), performance.now() - start, budget);
    const change = plan.changes?.length ? (written ?? (await describeInStretches(plan.changes))) : undefined;
    return {
      ...result,
      text: [result.text, ...notices].join("\n"),
      diff: change?.diff ?? result.diff,
      details: { ...details, ...result.details, ...(change && { diff: change.stats }) },
    };
  } catch (error) {
    // A call that was stopped while it waited for a person has no result yet: it may be taken up after a restart.
    if (signal.aborted && error === signal.reason) throw error;
    return failureOfCall(call, plan.summary, error, details);
  }
}
