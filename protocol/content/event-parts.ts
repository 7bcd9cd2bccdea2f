// What events share with methods and tools. It stands apart so that the daemon need not build every event's schema.

import * as z from "zod";
import { Level } from "./content.ts";
import { Refuser } from "./tool-details.ts";

export const Role = z.enum(["user", "agent"]);
export type Role = z.infer<typeof Role>;

export const Origin = z.enum(["user", "agent", "goal", "watch"]).describe("Who or what wrote the prompt.");
export type Origin = z.infer<typeof Origin>;

export const Decision = z.enum(["allow", "always", "deny"]);
export type Decision = z.infer<typeof Decision>;

export const TurnStatus = z.enum(["completed", "cancelled", "interrupted", "stopped", "failed"]);
export type TurnStatus = z.infer<typeof TurnStatus>;

export const StoppedBy = z.enum([
  "maxIterations",
  "maxTokens",
  "refusal",
  "loop",
  "noAnswer",
  "budget",
  "tries",
  "noProgress",
  "timeout",
  "check",
]);
export type StoppedBy = z.infer<typeof StoppedBy>;

/** How a turn ended, for as long as nobody has looked. Whoever cancels a turn knows of it. */
export const Outcome = TurnStatus.exclude(["cancelled"]);

export const Denial = z
  .object({
    tool: z.string(),
    summary: z.string(),
    by: z
      .enum(["unattended", ...Refuser.options])
      .optional()
      .describe(
        "`unattended`: it needed approval, and nobody could be asked. `rule`: a deny rule or `denyPaths`. Absent in older logs.",
      ),
    agent: z.string().optional().describe("The sub-agent that asked."),
  })
  .meta({ id: "Denial" });
export type Denial = z.infer<typeof Denial>;

export const Delivery = z.enum(["queue", "steer"]);
export const CompactionCause = z.enum(["requested", "limit", "overflow"]);
export type CompactionCause = z.infer<typeof CompactionCause>;

export const UndoScope = z.enum(["files", "conversation", "both"]);
export type UndoScope = z.infer<typeof UndoScope>;
export const PlanStep = z.object({ step: z.string().min(1), status: z.enum(["pending", "in_progress", "completed"]) });

export const PlainMessage = z.object({ role: z.enum(["user", "assistant"]), content: z.string().trim().min(1) });

export const Parent = z
  .object({ sessionId: z.string(), turnId: z.string(), callId: z.string() })
  .describe("The call that spawned this sub-agent.")
  .meta({ id: "Parent" });
export type Parent = z.infer<typeof Parent>;

export const Unattended = z.enum(["deny", "wait"]);

/** What an answer of "always" allows for the rest of the session. */
export const Rule = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.literal("writes") }),
    z.object({ kind: z.literal("command"), words: z.array(z.string()), exact: z.boolean() }),
    z.object({ kind: z.literal("script"), text: z.string() }),
    z.object({ kind: z.literal("tool"), name: z.string() }),
    z.object({ kind: z.literal("host"), host: z.string() }),
  ])
  .meta({ id: "Rule" });
export type Rule = z.infer<typeof Rule>;

export const ApprovalRequest = z.object({
  approvalId: z.string(),
  turnId: z.string(),
  callId: z.string(),
  tool: z.string(),
  level: Level,
  summary: z.string(),
  agent: z.string().optional().describe("The sub-agent that asks: its name and its session's short id."),
  fingerprint: z.string().describe("Binds the answer to this command or diff."),
  command: z.string().optional(),
  diff: z.string().optional(),
  isDiffCut: z.boolean().optional().describe("`diff` has only some of its longest files. `approval/diff` gives all."),
  warning: z.string().optional(),
  always: z.object({ label: z.string(), rules: z.array(Rule) }).optional(),
  question: z
    .object({ text: z.string(), choices: z.array(z.string()) })
    .optional()
    .describe("Set by `ask_user` or an MCP server: allow it with the answer as `feedback`."),
});
export type ApprovalRequest = z.infer<typeof ApprovalRequest>;
