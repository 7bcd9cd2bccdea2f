import * as z from "zod";
import { JsonObject, ToolCall, ToolInfo, ToolResult } from "../content/content.ts";
import { LEAST_BUDGET, LIMITS } from "../limits.ts";
import { RuleLists } from "../settings/permissions.ts";
import { cwd, dryRun, FilesUndone, type MethodEntry, nothing, sessionId } from "./entry.ts";

const budget = z.int().min(LEAST_BUDGET).max(8_000_000).optional().describe("Characters, for all results together.");
const versions = z.record(z.string(), z.string());

export const TypedOp = z.strictObject({
  op: z.string().describe("Such as `read:a.ts:10:20`."),
  input: JsonObject.optional().describe("In place of the arguments after the op's name."),
});
export type TypedOp = z.infer<typeof TypedOp>;

export const TOOL_METHODS = {
  "files/find": {
    about: "For completion: the files whose path holds the query's characters in order, the closest first.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd, query: z.string().max(1000), limit: z.int().min(1).max(1000).default(30) }),
    result: z.object({ paths: z.array(z.string()) }),
  },
  "tools/list": {
    about: "Lists the tools that `tools/run` has in a folder, less the ops that a listed tool stands for.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "safe",
    keepsAlive: true,
    params: z.strictObject({ cwd }),
    result: z.object({ tools: z.array(ToolInfo) }),
  },
  "tools/run": {
    about: "Runs tools with no model. From the user it needs no approval.",
    agents: { cwd: "ownFolder", "heldTo.cwd": "ownFolder", "heldTo.sessionId": "ownSession" },
    effect: "byCall",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({
      cwd,
      calls: z.array(ToolCall).min(1).max(LIMITS.batchCalls),
      budget,
      live: z
        .boolean()
        .optional()
        .describe("Send what commands print as it comes, in `tools/output` notifications of `{text}`."),
      readOnly: z.boolean().optional().describe("Refuse each call that needs more than the level `read`."),
      heldTo: z
        .strictObject({ cwd, sessionId: sessionId.optional(), permissions: RuleLists.optional() })
        .optional()
        .describe(
          "Treat the calls as an agent's, and hold them also to the rules of this folder and session, and to these.",
        ),
      seen: versions
        .optional()
        .describe("The `seen` of earlier results, merged. A stale `write_file` is then refused."),
    }),
    result: z.object({
      results: z.array(ToolResult),
      seen: versions.optional().describe("If `seen` was given, the versions of files that these calls add to it."),
    }),
  },
  "tools/cancel": {
    about: "Stops this connection's calls of `tools/run` and `tools/batch`. A change set is never left half applied.",
    agents: {},
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({}),
    result: nothing,
  },
  "guard/judge": {
    about: "Says whether `hearth guard` blocks a call of one of Claude Code's tools. It runs nothing.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      cwd,
      from: cwd.optional().describe("Where the call's relative paths start. Defaults to `cwd`."),
      tool: z.string(),
      input: JsonObject,
    }),
    result: z.object({ blocks: z.boolean(), reason: z.string() }),
  },
  "tools/undo": {
    about: "Takes back the folder's latest `tools/run` or `tools/batch` that changed files, as `session/undo` would.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ cwd, dryRun }),
    result: FilesUndone,
  },
  "tools/batch": {
    about: "Like `tools/run`, for ops as `hearth batch` takes them. If one cannot be read, none runs.",
    agents: { cwd: "ownFolder" },
    effect: "byCall",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({
      cwd,
      ops: z.array(TypedOp).min(1).max(LIMITS.batchCalls),
      budget,
      repo: z.string().min(1).optional().describe("The repository for git ops that name none"),
    }),
    result: z.object({ results: z.array(z.object({ op: z.string(), ...ToolResult.shape })) }),
  },
} as const satisfies Record<string, MethodEntry>;
