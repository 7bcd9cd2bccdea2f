import * as z from "zod";
import { JsonObject } from "../content/content.ts";
import { AGENT_METHODS } from "./agents.ts";
import { APPROVAL_METHODS } from "./approvals.ts";
import { CONFIG_METHODS } from "./config.ts";
import { DAEMON_METHODS } from "./daemon.ts";
import type { MethodEntry, Signature } from "./entry.ts";
import { EXTENSION_METHODS } from "./extensions.ts";
import { JOB_METHODS } from "./jobs.ts";
import { LOG_METHODS } from "./logs.ts";
import { MCP_METHODS } from "./mcp.ts";
import { REVIEW_METHODS } from "./review.ts";
import { SESSION_METHODS } from "./sessions.ts";
import { TOOL_METHODS } from "./tools.ts";
import { TRUST_METHODS } from "./trust.ts";
import { TURN_METHODS } from "./turns.ts";
import { USAGE_METHODS } from "./usage.ts";
import { WATCH_METHODS } from "./watches.ts";
import { WORK_METHODS } from "./work.ts";
import { WORKTREE_METHODS } from "./worktrees.ts";

export type { Approval } from "./approvals.ts";
export type { FilesUndone } from "./entry.ts";
export type { ContextPart, SessionInfo } from "./sessions.ts";
export type { TypedOp } from "./tools.ts";

/** The one table behind validation, the library's types, the JSON Schema and `docs/reference/protocol.md`. */
export const METHODS = {
  ...DAEMON_METHODS,
  ...CONFIG_METHODS,
  ...SESSION_METHODS,
  ...TURN_METHODS,
  ...WATCH_METHODS,
  ...WORK_METHODS,
  ...WORKTREE_METHODS,
  ...REVIEW_METHODS,
  ...JOB_METHODS,
  ...EXTENSION_METHODS,
  ...MCP_METHODS,
  ...APPROVAL_METHODS,
  ...AGENT_METHODS,
  ...TRUST_METHODS,
  ...USAGE_METHODS,
  ...TOOL_METHODS,
  ...LOG_METHODS,
} as const satisfies Record<string, MethodEntry>;

/** Requests that the daemon sends to a client. */
export const CALLBACKS = {
  "tool/call": {
    about: "Runs one of the session's `clientTools`. `$/cancelRequest` follows if the turn is cancelled.",
    params: z.object({ sessionId: z.string(), tool: z.string(), input: JsonObject }),
    result: z.object({ ok: z.boolean().default(true), text: z.string() }),
  },
  "buffer/read": {
    about:
      "Asks for a file as the editor shows it. If the disk differs, the model reads this and may not change the file.",
    params: z.object({ sessionId: z.string(), path: z.string() }),
    result: z.object({ text: z.string().optional().describe("Absent if the editor does not have the file.") }),
  },
} as const satisfies Record<string, Signature>;

export type Method = keyof typeof METHODS;
export type Params<M extends Method> = z.input<(typeof METHODS)[M]["params"]>;
export type ValidParams<M extends Method> = z.output<(typeof METHODS)[M]["params"]>;
export type Result<M extends Method> = z.output<(typeof METHODS)[M]["result"]>;
export type ToolCallback = z.infer<(typeof CALLBACKS)["tool/call"]["params"]>;
export type BufferCallback = z.infer<(typeof CALLBACKS)["buffer/read"]["params"]>;
