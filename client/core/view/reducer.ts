// The one place where events and deltas are folded. A view is changed in place, since a session may have very many.

import { addCosts, FREE } from "../../../protocol/content/money.ts";
import { streamedText } from "../../../protocol/content/reply-text.ts";
import { citedUrls } from "../../../protocol/content/server-search.ts";
import type { Delta, EventOf, EventType, SessionEvent } from "../../../protocol/events/events.ts";
import { endsPartialReply } from "../../../protocol/events/partial-reply.ts";
import { tail } from "../../../protocol/text.ts";
import { urlsIn } from "./output.ts";
import { endedSearches } from "./searches.ts";
import type {
  Activity,
  Call,
  Change,
  Entry,
  Question,
  ReplyText,
  SessionView,
  Spending,
  SubAgent,
  Turn,
} from "./view.ts";

export const KEPT_OUTPUT = 4000;
/** These occur only while their turn runs, so they show a turn whose start lies before the view's first event. */
const WITHIN_TURN: readonly EventType[] = [
  "user.message",
  "assistant.message",
  "tool.started",
  "tool.finished",
  "goal.checking",
  "turn.sleeping",
  "turn.paused",
  "turn.resumed",
];

export function createView({ keepsHistory = false } = {}): SessionView {
  return {
    seq: 0,
    queued: new Map(),
    partial: { text: "", thinking: "" },
    lastReply: "",
    calls: new Map(),
    questions: new Map(),
    agents: new Map(),
    searches: new Map(),
    jobUrls: new Map(),
    plan: [],
    activity: { since: 0, output: "" },
    ...nothingSpent(),
    history: keepsHistory ? { turns: [], entries: [] } : undefined,
  };
}

export function applyEvent(view: SessionView, event: SessionEvent): Change {
  view.seq = event.seq;
  if (!view.turn && !view.outcome && WITHIN_TURN.includes(event.type) && "turnId" in event)
    startTurn(view, { turnId: event.turnId, at: event.at });
  const change = fold(view, event);
  if (endsPartialReply(event.type)) view.partial = { text: "", thinking: "" };
  return change;
}

/** Takes each piece once and in order, as `Client.watch` gives them. */
export function applyDelta(view: SessionView, delta: Delta): Change {
  const { kind, text, offset, tool } = delta;
  const { activity, runningCall } = view;
  if (kind === "output") {
    // Only whole lines are searched, since a delta may end in the middle of an address.
    const ended = activity.output.slice(activity.output.lastIndexOf("\n") + 1) + text;
    const urls = urlsIn(ended.slice(0, ended.lastIndexOf("\n") + 1), activity.urls);
    if (urls.length > 0) activity.urls = urls;
    activity.output = tail(activity.output + text, KEPT_OUTPUT);
    if (runningCall) runningCall.output = tail(runningCall.output + text, KEPT_OUTPUT);
  } else if (kind !== "fault") {
    activity.phase = kind;
    if (kind === "tool_input") activity.incoming = { tool, characters: offset + text.length };
    else view.partial[kind] += text;
  }
  return { ...delta, type: "delta" };
}

export function textOf({ blocks }: EventOf<"assistant.message">): string {
  return blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** An event with no case here leaves the view as it is, and still reaches each display as a change. */
function fold(view: SessionView, event: SessionEvent): Change {
  switch (event.type) {
    case "session.created":
    case "session.updated":
      view.cwd = event.cwd ?? view.cwd;
      view.settings = event.settings ?? view.settings;
      if ("addDirs" in event) view.addDirs = event.addDirs ?? view.addDirs;
      if ("title" in event) view.title = event.title ?? view.title;
      break;
    case "session.undone":
      for (const turn of view.history?.turns ?? [])
        if (event.what !== "files" && event.turnIds.includes(turn.turnId)) turn.isUndone = true;
      return record(view, event);
    case "prompt.queued":
      view.queued.set(event.promptId, event);
      break;
    case "turn.started":
      startTurn(view, event).startedAt = event.at;
      break;
    case "user.message": {
      const isFirst = view.turn?.turnId === event.promptId;
      if (isFirst && view.turn) view.turn.prompt = event;
      return { ...record(view, event), key: isFirst ? view.turn?.key : dequeue(view, event.promptId) };
    }
    case "assistant.message":
      return takeReply(view, event);
    case "assistant.withdrawn":
      return { ...record(view, event), rest: restOf(view, event), wasStreamed: view.partial.text !== "" };
    case "request.served":
      if (!event.imported) spend(view, event);
      break;
    case "request.retrying":
      enter(view, event, { retryAt: event.at + event.delayMs });
      return record(view, event);
    case "history.compacting":
      enter(view, event, { phase: "compacting" });
      break;
    case "history.compacted":
      if (event.cause === "requested") view.lastReply = event.summary;
      enter(view, event);
      return record(view, event);
    case "plan.updated":
      view.plan = event.steps;
      if (view.turn) view.turn.plan = event.steps;
      return record(view, event);
    case "output.set":
      view.result = { output: event.output };
      break;
    case "tool.started":
      view.runningCall = Object.assign(callOf(view, event), { start: event, output: "" });
      enter(view, event);
      break;
    case "tool.progressed":
      view.calls.get(event.callId)?.steps.push(...event.results);
      break;
    case "tool.finished":
      Object.assign(callOf(view, event), { result: event, output: "" });
      view.calls.delete(event.callId);
      if (view.runningCall?.callId === event.callId) view.runningCall = undefined;
      noteJob(view, event);
      enter(view, event);
      break;
    case "approval.requested":
      view.questions.set(event.approvalId, record<Question>(view, { type: "question", request: event }));
      enter(view, event, {
        phase: "asking",
        output: isSubAgentAsking(view) ? view.activity.output : "",
        check: view.activity.check,
      });
      break;
    case "approval.resolved":
      return closeQuestion(view, event);
    case "agent.spawned":
      view.agents.set(event.childSessionId, record<SubAgent>(view, { type: "agent", start: event }));
      break;
    case "agent.finished":
      Object.assign(view.agents.get(event.childSessionId) ?? {}, { end: event });
      view.agents.delete(event.childSessionId);
      spend(view, event);
      break;
    case "goal.checking": {
      const check = { ...event, tries: view.turn?.until?.tries };
      enter(view, event, { check });
      return check;
    }
    case "goal.checked":
      if (view.turn) view.turn.lastCheck = event;
      enter(view, event);
      return { ...record(view, event), tries: view.turn?.until?.tries };
    case "turn.sleeping":
    case "turn.paused":
    case "turn.resumed":
      if (view.turn) view.turn.rest = event.type === "turn.resumed" ? undefined : event;
      enter(view, event);
      return record(view, event);
    case "landing.queued":
    case "landing.progressed":
    case "landing.ended":
      [view.landing, view.landingOutcome] = event.type === "landing.ended" ? [undefined, event] : [event, undefined];
      if (!view.turn) enter(view, event);
      return record(view, event);
    case "review.reverted":
    case "worktree.removed":
    case "watch.added":
    case "watch.ended":
    case "job.ended":
    case "followups.suggested":
    case "notice":
      return record(view, event);
    case "turn.ended":
      return endTurn(view, record(view, event));
  }
  return event;
}

function record<Kind extends Entry>(view: SessionView, entry: Kind): Kind {
  view.history?.entries.push(entry);
  return entry;
}

function enter(view: SessionView, { at }: { at: number }, activity?: Partial<Activity>): void {
  view.activity = { since: at, output: "", ...activity };
}

/** Returns the prompt's key. */
function dequeue({ queued }: SessionView, promptId: string): string | undefined {
  const key = queued.get(promptId)?.key;
  queued.delete(promptId);
  return key;
}

function startTurn(view: SessionView, start: Pick<EventOf<"turn.started">, "turnId" | "at" | "until">): Turn {
  view.turn = { turnId: start.turnId, key: dequeue(view, start.turnId), ...nothingSpent() };
  if (start.until) view.turn.until = start.until;
  view.landingOutcome = undefined;
  view.history?.turns.push(view.turn);
  enter(view, start);
  return view.turn;
}

/** A prompt that is cancelled in the queue also ends, in the middle of another turn. */
function endTurn(view: SessionView, end: EventOf<"turn.ended">): Change {
  const { turn } = view;
  if (turn?.turnId !== end.turnId) return { ...end, key: dequeue(view, end.turnId), wasRunning: false };
  turn.end = view.outcome = end;
  delete turn.rest;
  view.turn = view.runningCall = undefined;
  view.partial = { text: "", thinking: "" };
  for (const open of [view.calls, view.agents]) open.clear();
  enter(view, end);
  const took = turn.startedAt === undefined ? undefined : { ms: end.at - turn.startedAt, usage: turn.usage };
  return { ...end, key: turn.key, wasRunning: true, took };
}

/** Jobs are numbered afresh after a restart, so the call that starts one drops what was known of its number. */
function noteJob({ jobUrls }: SessionView, { details, text }: EventOf<"tool.finished">): void {
  if (!details?.job) return;
  const { id } = details.job;
  if (details.inShell) jobUrls.delete(id);
  const [url] = urlsIn(text);
  if (url && !jobUrls.has(id)) jobUrls.set(id, url);
}

function takeReply(view: SessionView, event: EventOf<"assistant.message">): Change {
  const { blocks } = event;
  const sources = [...new Set(blocks.flatMap(citedUrls))];
  const reply = record(view, { ...event, searches: endedSearches(view.searches, blocks), sources });
  for (const block of blocks)
    if (block.type === "tool_call") callOf(view, { callId: block.id, tool: block.name }).input = block.input;
  view.lastReply = textOf(event);
  enter(view, event);
  return { ...reply, rest: restOf(view, streamedText(blocks)) };
}

function restOf({ partial }: SessionView, { text, thinking }: ReplyText): ReplyText {
  return { text: text.slice(partial.text.length), thinking: thinking.slice(partial.thinking.length) };
}

/** Opens the call if it is not open yet. */
function callOf(view: SessionView, { callId, tool }: Pick<Call, "callId" | "tool">): Call {
  const call = view.calls.get(callId) ?? record<Call>(view, { type: "call", callId, tool, output: "", steps: [] });
  // The reply has the name that the model wrote, and later events that of the tool which it meant.
  call.tool = tool;
  view.calls.set(callId, call);
  return call;
}

/** Other sub-agents go on printing while one asks, so their output stays. */
function closeQuestion(view: SessionView, answer: EventOf<"approval.resolved">): Change {
  const question = view.questions.get(answer.approvalId);
  if (question) question.answer = answer;
  view.questions.delete(answer.approvalId);
  const { phase, incoming, output, check } = view.activity;
  const kept = isSubAgentAsking(view) ? { phase, incoming, output } : { output };
  enter(view, answer, question?.request.childSessionId ? kept : check && { check });
  return { ...answer, request: question?.request };
}

function isSubAgentAsking({ questions }: SessionView): boolean {
  return [...questions.values()].some(({ request }) => request.childSessionId);
}

function nothingSpent(): Spending {
  return { usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }, cost: FREE };
}

function spend(view: SessionView, { usage, cost }: Spending): void {
  for (const total of view.turn ? [view, view.turn] : [view]) {
    total.cost = addCosts(total.cost, cost);
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) total.usage[kind] += usage[kind];
  }
}
