import * as z from "zod";
import { JsonObject } from "./content.ts";
import { LOG_METHODS } from "./logs.ts";
import { AGENT_METHODS } from "./methods-agents.ts";
import { APPROVAL_METHODS } from "./methods-approvals.ts";
import { CONFIG_METHODS } from "./methods-config.ts";
import { DAEMON_METHODS } from "./methods-daemon.ts";
import type { MethodEntry, Signature } from "./methods-entry.ts";
import { EXTENSION_METHODS } from "./methods-extensions.ts";
import { JOB_METHODS } from "./methods-jobs.ts";
import { SESSION_METHODS } from "./methods-sessions.ts";
import { TOOL_METHODS } from "./methods-tools.ts";
import { TRUST_METHODS } from "./methods-trust.ts";
import { TURN_METHODS } from "./methods-turns.ts";
import { USAGE_METHODS } from "./methods-usage.ts";

export type { Approval } from "./methods-approvals.ts";
export type { FilesUndone } from "./methods-entry.ts";
export type { ContextPart, SessionInfo } from "./methods-sessions.ts";
export type { TypedOp } from "./methods-tools.ts";

/** The one table behind validation, the library's types, the JSON Schema and `docs/protocol.md`. */
export const METHODS = {
  ...DAEMON_METHODS,
  ...CONFIG_METHODS,
  ...SESSION_METHODS,
  ...TURN_METHODS,
  ...JOB_METHODS,
  ...EXTENSION_METHODS,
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
