import * as z from "zod";
import { Usage } from "../content/content.ts";
import type { MethodEntry } from "./entry.ts";

const path = z.string().regex(/^(\/|\\\\|\w:[\\/])[^\0]*$/, "give an absolute path");
const Counts = z.record(z.string(), z.int());
const Fates = z.object({ carried: Counts, leftOut: Counts, unknown: Counts }).meta({ id: "Fates" });
export type Fates = z.infer<typeof Fates>;

export const LogFormat = z.enum(["claude-code", "codex", "hearth"]);
export type LogFormat = z.infer<typeof LogFormat>;
export const ExportFormat = z.enum([...LogFormat.options, "markdown"]);
export type ExportFormat = z.infer<typeof ExportFormat>;

const LogContent = z.object({
  prompts: z.int(),
  replies: z.int(),
  compactions: z.int(),
  toolCalls: Counts,
  toolFailures: Counts,
  models: Counts.describe("Replies by model."),
  tokens: Usage,
  records: Fates.describe("By kind: what Hearth carries over, leaves out on purpose, and does not know."),
  fields: Fates,
  unreadableCount: z.int(),
  unreadable: z.array(z.object({ path: z.string(), line: z.int(), reason: z.string() })).describe("The first 1000."),
});
export type LogContent = z.infer<typeof LogContent>;

const Imported = z.object({
  path: z.string(),
  outcome: z
    .enum(["added", "updated", "branched", "unchanged", "skipped", "failed"])
    .describe("`branched`: the session went on both there and in Hearth, so the log became a second session."),
  sessionId: z.string().optional(),
  warnings: z.array(z.string()),
  error: z.string().optional(),
});
export type Imported = z.infer<typeof Imported>;

const progressToken = z.string().max(200).optional().describe("Comes back in each `log/progress`.");

export const LogProgress = z.object({
  progressToken,
  path: z.string().describe("The file that is being read."),
  done: z.int().describe("How many files are finished."),
  total: z.int(),
});
export type LogProgress = z.infer<typeof LogProgress>;

/** Part of the method table. */
export const LOG_METHODS = {
  "log/inspect": {
    about: "Says what a session log holds, and what an import would drop. It stores nothing.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ path, progressToken }),
    result: z.object({
      format: LogFormat,
      sourceId: z.string(),
      title: z.string().optional(),
      cwd: z.string().optional(),
      version: z.string().optional(),
      startedAt: z.number(),
      subAgents: z.int(),
      bridged: z.array(z.int()).describe("Lines whose parent is absent, joined to the record before them."),
      ...LogContent.shape,
    }),
  },
  "log/audit": {
    about: "Adds up `log/inspect` for every `.jsonl` file below a folder.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ path, format: LogFormat.optional().describe("Only logs of it."), progressToken }),
    result: z.object({
      formats: Counts.describe("Logs by format."),
      otherFiles: z.int().describe("Files that are no log, or one of another format."),
      failures: z.array(z.object({ path: z.string(), error: z.string() })),
      ...LogContent.shape,
    }),
  },
  "log/import": {
    about: "Stores a log as a session, wholly or not at all. A log that is already stored gives that session.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ path, progressToken }),
    result: Imported.extend({ sessionId: z.string() }),
  },
  "log/importAll": {
    about: "Imports what Claude Code and Codex keep in their usual places, by this connection's environment.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ progressToken }),
    result: z.object({ logs: z.array(Imported) }),
  },
  "log/export": {
    about: "Writes a session or a log to a new file. If the file exists, the error is `Conflict`.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z
      .strictObject({
        sessionId: z.string().min(1).optional(),
        path: path.optional().describe("A log, in place of `sessionId`."),
        to: ExportFormat,
        out: path.optional(),
        place: z.boolean().optional().describe("In place of `out`: where the other tool looks for it."),
        exportId: z.guid("must be a UUID").optional().describe("The session's id in the new log."),
        oneFile: z.boolean().optional().describe("Leaves sub-agents out where they would need files of their own."),
        progressToken,
      })
      .refine(({ sessionId, path }) => !sessionId !== !path, "give either sessionId or path")
      .refine(({ out, place }) => !out !== !place, "give either out or place")
      .refine(({ to, place }) => !place || to === "claude-code" || to === "codex", "place needs claude-code or codex"),
    result: z.object({
      path: z.string(),
      exportId: z.string(),
      subAgentFiles: z.array(z.string()).optional().describe("What was written besides `path`."),
      leftOut: z.array(z.string()).optional().describe("What the source holds and the export does not, in words."),
      cwd: z.string().optional(),
      warnings: z.array(z.string()),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
