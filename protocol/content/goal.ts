import * as z from "zod";

export const DEFAULT_TRIES = 10;
export const DEFAULT_BUDGET_USD = 10;
export const YEAR_SECONDS = 365 * 86_400;

export const Until = z
  .strictObject({
    command: z.string().regex(/\S/, "the check is empty").max(20_000).describe("A shell command. Exit code 0 passes."),
    tries: z.int().min(1).max(1000).default(DEFAULT_TRIES).describe("How often the check may run."),
    budgetUsd: z.number().positive().default(DEFAULT_BUDGET_USD).describe("Sub-agents count too."),
    timeoutSeconds: z.number().positive().max(YEAR_SECONDS).optional().describe("By the clock, from the turn's start."),
  })
  .meta({ id: "Until" });
export type Until = z.infer<typeof Until>;

export const GoalCheck = z.object({
  ok: z.boolean(),
  attempt: z.int().describe("Counted from 1."),
  outcome: z.string().describe("Such as `exit code 1`."),
  output: z.string().describe("As the model gets it."),
  ms: z.number(),
});
export type GoalCheck = z.infer<typeof GoalCheck>;

export const ChangedFile = z
  .object({
    path: z.string().describe("Relative to the session's folder."),
    change: z.enum(["added", "changed", "deleted"]),
  })
  .meta({ id: "ChangedFile" });
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Receipt = z
  .object({
    command: z.string(),
    isMet: z.boolean(),
    tries: z.int().describe("How many were allowed."),
    lastCheck: GoalCheck.optional().describe("Absent if the check never ran."),
    files: z.array(ChangedFile).describe("At most 1,000."),
    fileCount: z.int(),
    isIncomplete: z.boolean().describe("Commands ran whose changes are unknown, as outside a git repository."),
    outsideGit: z
      .array(z.string())
      .optional()
      .describe("The added folders that make it so, as they are in no repository."),
    tests: z.array(ChangedFile).describe("The tests that were there at the start, and were changed or deleted."),
    scripts: z.array(ChangedFile).describe("The check's own scripts and configuration, if touched."),
    ms: z.number(),
  })
  .meta({ id: "Receipt" });
export type Receipt = z.infer<typeof Receipt>;
