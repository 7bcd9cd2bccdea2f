import type { ToolCall, ToolResult } from "../../protocol/content/content.ts";
import type { Effect } from "../../protocol/settings/permissions.ts";
import type { Action } from "../action.ts";
import type { FileChange } from "../file-change.ts";
import type { Place } from "../folder.ts";
import type { Tool } from "../tool.ts";
import type { WorkspaceHost } from "./host.ts";

/** The user's rules, as they bear on reading. */
export interface Screen {
  restrictionOn(place: Place): Effect | undefined;
  authorize(action: Action): Promise<void>;
}

/** The host, tools, gate and writer that a turn, `tools/run` or a batch gives to its calls. */
export interface ToolRuntime<Host extends WorkspaceHost = WorkspaceHost> {
  host: Host;
  tools: ReadonlyMap<string, Tool<Host>>;
  /** Throws a `ToolError` where nothing may be written, before any formatter is run for the write. */
  requireWritable(tool: string, summary: string): void;
  /** Returns if the action may go ahead, and throws a `ToolError` if not. */
  authorize(action: Action): Promise<void>;
  /** Absent where reading is always free. */
  screen?(): Screen;
  /** Throws a `ToolError` to block the call. Runs again whenever the call is prepared again. Returns the call to make. */
  beforeTool?(call: ToolCall): Promise<ToolCall>;
  /** The same, once it is known which files a call would change. */
  beforeChanges?(call: ToolCall, changes: FileChange[]): Promise<void>;
  /** For a call that was executed. Returns its result, perhaps with more text. */
  afterTool?(call: ToolCall, result: ToolResult, changes?: FileChange[]): Promise<ToolResult>;
  /** The stage's calls had begun before a restart, and their results were not recorded. */
  hadBegun?: boolean;
  /** Called last thing before anything acts. */
  starting?(summary: string): void;
  /**
   * Applies a change set, and takes it back if `verify` throws. `onBegin` is called once the write is sure to be tried.
   */
  commit(changes: FileChange[], steps?: { onBegin?(): void; verify?(): Promise<void> }): Promise<void>;
  /** For whoever runs a stage to call, once its results are final. */
  finished?(calls: ToolCall[], results: ToolResult[]): void;
}

/** Whether a call runs at once with its neighbours, joins their change set, or waits for them and runs by itself. */
export type Scheduling = "parallel" | "changeSet" | "alone";

export function schedulingOf<Host extends WorkspaceHost>(call: ToolCall, runtime: ToolRuntime<Host>): Scheduling {
  const tool = runtime.tools.get(call.tool);
  // An unknown tool may be a mistyped write, so its failure stops the writes around it.
  if (!tool) return "changeSet";
  if (tool.runsAlone) return "alone";
  if (tool.level === "read") return "parallel";
  // A custom op writes by a command, which cannot join a change set.
  return tool.level === "write" && !tool.isCustom ? "changeSet" : "alone";
}
