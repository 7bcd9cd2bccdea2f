// The ways in which a model stops with its work undone. Each gets one reminder.
import type { Block } from "../../../protocol/content/content.ts";
import { oneLine } from "../../../protocol/text.ts";
import { type Ending, stopped, type Verdict } from "../../log/ending.ts";
import type { Reply } from "../../providers/common/provider.ts";
import { hasFailed, isTestRun, stepsOf } from "../history/commands.ts";
import type { ModelContext } from "../model/ask.ts";
import { eventsOfTurn, remindOnce, repliesIn } from "./this-turn.ts";
import { isWrittenCall } from "./written-call.ts";

const OR_EXPLAIN = "If you should stop here, give your whole answer again, and say what is left undone and why.";

export function hasCalls({ blocks }: { blocks: Block[] }): boolean {
  return blocks.some(({ type }) => type === "tool_call");
}

export function silence(turn: ModelContext, reply: Reply | undefined): Verdict {
  if (!reply || hasCalls(reply) || textOf(reply) || hasAnswered(turn)) return undefined;
  const reminder = "Your reply was empty. Go on with the task, or give your answer if it is done.";
  const reason = "The model's reply was empty, though it was reminded. Prompt again, or choose another model.";
  return askAgain(turn, "empty reply", reminder, stopped(reason, "noAnswer"));
}

export function writtenCall(turn: ModelContext, reply: Reply | undefined): Verdict {
  const tools = turn.prefix.tools.map(({ name }) => name);
  if (!reply || hasCalls(reply) || tools.length === 0 || !isWrittenCall(textOf(reply), tools)) return undefined;
  const reminder =
    "You wrote a tool call as text, so nothing was run. Make it as a real tool call. " +
    "If you meant only to show it, put it in a code fence and say so.";
  const reason =
    "The model wrote a tool call as text, though it was reminded, so nothing was run. " +
    "Check that its server parses tool calls, or choose another model.";
  return askAgain(turn, "written call", reminder, stopped(reason, "noAnswer"));
}

export function openPlan(turn: ModelContext): Verdict {
  const plan = eventsOfTurn(turn).findLast((event) => event.type === "plan.updated");
  const open = plan?.steps.filter(({ status }) => status !== "completed") ?? [];
  if (open.length === 0 || isPlanning(turn)) return undefined;
  const steps = oneLine(open.map(({ step }) => step).join("; "), 400);
  const reminder = `Your plan has open steps: ${steps}\nDo them, or mark them done. ${OR_EXPLAIN}`;
  return remindOnce(turn, "open plan", reminder) ? "go on" : undefined;
}

export function failedTests(turn: ModelContext): Verdict {
  const steps = eventsOfTurn(turn).flatMap((event) => (event.type === "tool.finished" ? stepsOf(event) : []));
  const last = steps.findLast((step) => isTestRun(step) || step.details?.diff);
  if (!last || !isTestRun(last) || !hasFailed(last) || isPlanning(turn)) return undefined;
  const reminder = `Your last test run failed: ${last.summary}\nFix that if it is part of the task. ${OR_EXPLAIN}`;
  return remindOnce(turn, "failed tests", reminder) ? "go on" : undefined;
}

/** A model that has made a real call since its reminder did heed it, and gets another for a later slip. */
function askAgain(turn: ModelContext, topic: string, reminder: string, otherwise: Ending): Verdict {
  const events = eventsOfTurn(turn);
  const since = events.slice(events.findLastIndex(({ type }) => type === "tool.finished") + 1);
  return remindOnce(turn, topic, reminder, since) ? "go on" : otherwise;
}

/** An output is an answer, and so is the text that came with nothing but suggestions for the next prompt. */
function hasAnswered(turn: ModelContext): boolean {
  if (turn.transcript.last("output.set")?.turnId === turn.turnId) return true;
  const before = repliesIn(turn).at(-2);
  const calls = before?.blocks.filter((block) => block.type === "tool_call") ?? [];
  return calls.length === 1 && calls[0]?.name === "suggest_followups" && Boolean(before && textOf(before));
}

/** A model that may change nothing can neither carry out a plan nor mend a test. */
function isPlanning({ transcript }: ModelContext): boolean {
  // The turn's settings are those that it began with, and a plan can start within the turn.
  return transcript.lastDigest("mode") === "plan";
}

function textOf({ blocks }: { blocks: Block[] }): string {
  return blocks
    .map((block) => (block.type === "text" ? block.text : ""))
    .join("")
    .trim();
}
