import * as z from "zod";
import { Cost } from "./cost.ts";
import { TurnStatus } from "./event-parts.ts";

export const WorktreeName = z
  .string()
  .max(100)
  .regex(
    /^[\p{L}\d_][\p{L}\p{M}\d_./-]*$/u,
    "a name has letters, digits, _, ., / and -, and starts with none of the last three",
  );

export const WorktreeChoice = z
  .union([
    z.boolean(),
    z.strictObject({
      name: WorktreeName.optional().describe("The branch, which must not exist yet."),
      task: z.string().optional().describe("The branch is named after it. With neither, after the first prompt."),
    }),
  ])
  .describe("Work in a new git worktree of `cwd`, with its local files.");
export type WorktreeChoice = z.infer<typeof WorktreeChoice>;

export const WorktreeInfo = z
  .object({
    root: z.string(),
    branch: z.string(),
    base: z.string().optional().describe("The branch that it lands on. Absent if it began on a detached head."),
    port: z.int().optional().describe("Its commands get this as `PORT` and `HEARTH_PORT`."),
    state: z.enum(["open", "landed", "discarded"]),
    groupId: z.string().optional().describe("Shared by the attempts at one task."),
  })
  .meta({ id: "WorktreeInfo" });
export type WorktreeInfo = z.infer<typeof WorktreeInfo>;

export const LandingStep = z.enum(["queued", "committing", "rebasing", "checking", "moving", "clearing", "fixing"]);
export type LandingStep = z.infer<typeof LandingStep>;

export const LandingStatus = z
  .enum(["landed", "empty", "conflict", "checkFailed", "blocked", "cancelled"])
  .describe("`empty`: the base lacks nothing. `blocked`: by a hook, the user's own files, or whatever `reason` says.");
export type LandingStatus = z.infer<typeof LandingStatus>;

export const LandingCheck = z.object({
  command: z.string(),
  source: z.enum(["request", "goal", "project"]),
});
export type LandingCheck = z.infer<typeof LandingCheck>;

export const LandingEnd = z.object({
  status: LandingStatus,
  reason: z.string().describe("For the user: what happened, and the way on."),
  commit: z.string().optional().describe("With `landed`, where the base then stood."),
  from: z.string().optional().describe("With `landed`, where it had stood before."),
  isChecked: z.boolean().optional().describe("With `landed`, whether a check passed on that commit."),
  files: z.array(z.string()).optional().describe("Those in conflict, or in the way."),
  output: z.string().optional().describe("Of the check or the hook that failed."),
  notes: z.array(z.string()).optional().describe("What was left out or set aside, a sentence each."),
});
export type LandingEnd = z.infer<typeof LandingEnd>;

export const Attempt = z
  .object({
    sessionId: z.string(),
    branch: z.string(),
    model: z.string(),
    worktree: WorktreeInfo.shape.state,
    status: TurnStatus.optional().describe("Absent while it works."),
    reason: z.string().optional(),
    passed: z.boolean(),
    checks: z.int(),
    files: z.int(),
    added: z.int(),
    removed: z.int(),
    testsTouched: z.array(z.string()).describe("Tests and scripts of the check that it changed or deleted."),
    cost: Cost,
    ms: z.number(),
  })
  .meta({ id: "Attempt" });
export type Attempt = z.infer<typeof Attempt>;
