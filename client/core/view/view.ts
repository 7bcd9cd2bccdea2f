import type { ToolCallBlock, ToolResult, Usage } from "../../../protocol/content/content.ts";
import type { Cost } from "../../../protocol/content/cost.ts";
import type { Until } from "../../../protocol/content/goal.ts";
import type { Delta, EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { SessionSettings } from "../../../protocol/settings/settings.ts";

/** What every client knows of a session. Without `history`, its size does not grow with the session's length. */
export interface SessionView extends Spending {
  /** Of the last event applied. */
  seq: number;
  title?: string;
  cwd?: string;
  /** The folders that the session may work in as well. */
  addDirs?: string[];
  /** The settings that were chosen for this session, not all that are in force. */
  settings?: SessionSettings;
  /** The turn under way. */
  turn?: Turn;
  /** The end of the last turn that ran. */
  outcome?: EventOf<"turn.ended">;
  /** The latest step of the landing under way. What its check prints is in `activity.output`. */
  landing?: EventOf<"landing.queued" | "landing.progressed">;
  /** The end of the last landing, until another turn or landing starts. */
  landingOutcome?: EventOf<"landing.ended">;
  /** The prompts that no turn has read yet, by `promptId`. */
  queued: Map<string, EventOf<"prompt.queued">>;
  /** The reply that is streaming. */
  partial: ReplyText;
  /** The text of the last reply, or of a summary that was asked for. */
  lastReply: string;
  /** What the model last gave `set_output`. */
  result?: { output: unknown };
  /** The calls that have no result yet, by `callId`. */
  calls: Map<string, Call>;
  /** The open call that started last, which is the one that prints output. */
  runningCall?: Call;
  /** The open approvals and questions, by `approvalId`. */
  questions: Map<string, Question>;
  /** The sub-agents at work, by `childSessionId`. */
  agents: Map<string, SubAgent>;
  /** The queries of the provider's own searches that have no result yet, by the provider's id. */
  searches: Map<string | undefined, string>;
  /** The first address that each background job printed. `job/list` says which still run after a restart. */
  jobUrls: Map<number, string>;
  plan: Plan;
  activity: Activity;
  history?: { turns: Turn[]; entries: Entry[] };
}

/** Of every request, summaries, refused replies and sub-agents too. */
export interface Spending {
  usage: Usage;
  cost: Cost;
}

export type Plan = EventOf<"plan.updated">["steps"];

export interface ReplyText {
  text: string;
  thinking: string;
}

export interface Turn extends Spending {
  turnId: string;
  /** The `id` that its prompt was sent with. */
  key?: string;
  /** Absent if the turn began before the view's first event. */
  startedAt?: number;
  prompt?: EventOf<"user.message">;
  /** Set if the turn has a goal. */
  until?: Until;
  /** The last check that ran to its end. */
  lastCheck?: EventOf<"goal.checked">;
  /** Set while the turn sleeps or is paused. */
  rest?: EventOf<"turn.sleeping" | "turn.paused">;
  /** Set if the plan was updated during this turn. */
  plan?: Plan;
  end?: EventOf<"turn.ended">;
  /** The turn was taken out of the conversation. */
  isUndone?: true;
}

export interface Call {
  type: "call";
  callId: string;
  tool: string;
  /** Absent if the reply that made the call lies before the view's first event. */
  input?: ToolCallBlock["input"];
  start?: EventOf<"tool.started">;
  /** The end of what the call has printed, until it has a result. */
  output: string;
  /** The calls that a batch has finished so far. */
  steps: ToolResult[];
  result?: EventOf<"tool.finished">;
}

export interface Question {
  type: "question";
  request: EventOf<"approval.requested">;
  answer?: EventOf<"approval.resolved">;
}

export interface SubAgent {
  type: "agent";
  start: EventOf<"agent.spawned">;
  end?: EventOf<"agent.finished">;
}

/** A search that the provider ran itself. It has a count of `results`, or else an `error`. */
export interface Search {
  query?: string;
  results?: number;
  error?: string;
}

/** What the turn under way is waiting for. With no `phase`, the turn waits for its calls or for the model. */
export interface Activity {
  phase?: "compacting" | "asking" | "thinking" | "text" | "tool_input";
  /** With `tool_input`: the call that is arriving. */
  incoming?: { tool?: string; characters: number };
  /** The check that is running. What it prints is in `output`. */
  check?: ChangeOf<"goal.checking">;
  since: number;
  retryAt?: number;
  /** The end of what commands have printed during this wait. */
  output: string;
  /** The addresses in all of that output. */
  urls?: string[];
}

export type Reply = EventOf<"assistant.message"> & { searches: Search[]; sources: string[] };

/** One item of the transcript. Calls, questions and sub-agents are updated in place. */
export type Entry =
  | Reply
  | Call
  | Question
  | SubAgent
  | EventOf<
      | "user.message"
      | "assistant.withdrawn"
      | "request.retrying"
      | "history.compacted"
      | "followups.suggested"
      | "plan.updated"
      | "session.undone"
      | "goal.checked"
      | "turn.sleeping"
      | "turn.paused"
      | "turn.resumed"
      | "watch.added"
      | "watch.ended"
      | "job.ended"
      | "review.reverted"
      | "landing.queued"
      | "landing.progressed"
      | "landing.ended"
      | "worktree.removed"
      | "notice"
      | "turn.ended"
    >;

/**
 * `rest` is the part of a reply that no delta brought, `key` the `id` that a prompt was sent with, and `tries` how many
 * checks the goal allows. `took` is set for a turn that the view has seen from its start.
 */
type Enriched =
  | (EventOf<"user.message"> & { key?: string })
  | (Reply & { rest: ReplyText })
  | (EventOf<"assistant.withdrawn"> & { rest: ReplyText; wasStreamed: boolean })
  | (EventOf<"approval.resolved"> & { request?: EventOf<"approval.requested"> })
  | (EventOf<"goal.checking"> & { tries?: number })
  | (EventOf<"goal.checked"> & { tries?: number })
  | (EventOf<"turn.ended"> & { key?: string; wasRunning: boolean; took?: { ms: number; usage: Usage } });

/** One event or delta, with what only earlier ones could tell. An append-only terminal prints from changes alone. */
export type Change = Enriched | Exclude<SessionEvent, { type: Enriched["type"] }> | (Delta & { type: "delta" });
export type ChangeOf<Type extends Change["type"]> = Extract<Change, { type: Type }>;
