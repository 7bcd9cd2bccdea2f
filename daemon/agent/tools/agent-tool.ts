import type { JsonObject, ToolCall, ToolResult } from "../../../protocol/content/content.ts";
import type { WatchInfo, WatchOrder } from "../../../protocol/content/watch.ts";
import type { EventBody, EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { AgentDefinition } from "../../../protocol/settings/profile.ts";
import type { WorkspaceHost } from "../../../tools/runner/host.ts";
import type { SessionShell } from "../../../tools/shell/shell-tool.ts";
import type { Tool } from "../../../tools/tool.ts";

export interface Task {
  agent: AgentDefinition;
  prompt: string;
  includesContext: boolean;
  /** It works in a new worktree, and its work is committed there. */
  hasWorktree?: boolean;
}

/** A task for a sub-agent that has reported before. */
export interface FollowUp extends Omit<Task, "agent"> {
  subAgentId: string;
}

/** What became of a task. */
export interface Report {
  agent: string;
  sessionId: string;
  ok: boolean;
  text: string;
  ms: number;
}

/** What tools can read of the logs. */
export interface Past {
  /** `own` has left this session's requests, and `earlier` is from the project's other sessions. */
  search(query: string, limit: number): { own: SessionEvent[]; earlier: SessionEvent[] };
  /** `session` is the start of another session's id. */
  get(seq: number, session?: string): SessionEvent | undefined;
  resultOf(callId: string): SessionEvent | undefined;
  /** The latest task of a sub-agent of this session's, by the start of its id. */
  taskOf(subAgent: string): EventOf<"agent.spawned"> | undefined;
}

/** What a tool can reach when the model calls it in a turn. */
export interface AgentHost extends WorkspaceHost {
  shell: SessionShell;
  /** Waits for a person's answer, and throws a `ToolError` if there is none to be had. */
  ask(question: { text: string; choices: string[] }): Promise<string>;
  agents(): Promise<ReadonlyMap<string, AgentDefinition>>;
  /** Runs the tasks at once, each in a session of its own. */
  delegate(tasks: (Task | FollowUp)[]): Promise<Report[]>;
  turn: { id: string; isChild: boolean; outputSchema?: JsonObject };
  watches: { add(order: WatchOrder): Promise<WatchInfo>; remove(watchId: string): Promise<WatchInfo> };
  record(event: EventBody): void;
  /** Runs the calls of a batch, each through the gate. */
  runCalls(calls: ToolCall[], budget?: number): Promise<ToolResult[]>;
  past: Past;
}

export interface AgentTool extends Tool<AgentHost> {
  /** A client defined the tool, so its schema and its fields' names are left as they are. */
  fromClient?: true;
}
