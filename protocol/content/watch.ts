import * as z from "zod";
import { DEFAULT_BUDGET_USD, Until, YEAR_SECONDS } from "./goal.ts";

const seconds = z.number().positive().max(YEAR_SECONDS);

export const Trigger = z
  .union(
    [
      z.strictObject({ seconds: z.number().min(0).max(YEAR_SECONDS).describe("Once, this long from now.") }),
      z.strictObject({
        cron: z.string().min(1).max(200).describe("Five fields, or six with seconds first. Local time."),
      }),
      z.strictObject({ file: z.string().min(1).describe("A file, which need not exist, or a folder's own entries.") }),
      z.strictObject({
        job: z.int().describe("Once, when this job of the session ends."),
        prints: z.string().min(1).max(1000).optional().describe("Or as soon as its output has this text."),
      }),
    ],
    "give one of {seconds}, {cron}, {file} and {job, prints?}",
  )
  .meta({ id: "Trigger" });
export type Trigger = z.infer<typeof Trigger>;

/** What a watch is asked to do. */
export const WatchOrder = z.strictObject({
  text: z.string().regex(/\S/, "the prompt is empty").max(100_000).describe("Begins the prompt of each firing."),
  on: Trigger,
  maxFirings: z.int().min(1).max(100_000).default(100),
  budgetUsd: z.number().positive().default(DEFAULT_BUDGET_USD).describe("For all of its firings together."),
  expiresSeconds: seconds.optional().describe("From now. By default 30 days, counted from a schedule's first time."),
  fresh: z.boolean().optional().describe("Each firing of a schedule gets a new session like this one."),
  worktree: z.boolean().optional().describe("As `fresh`, each in a new git worktree."),
  until: Until.optional().describe("Makes each firing a goal."),
});
export type WatchOrder = z.infer<typeof WatchOrder>;

export const WatchInfo = z
  .object({
    watchId: z.string(),
    sessionId: z.string(),
    ...WatchOrder.omit({ expiresSeconds: true }).shape,
    setBy: z.enum(["user", "agent", "model"]),
    firings: z.int(),
    spentUsd: z.number(),
    expiresAt: z.number(),
    nextAt: z.number().optional(),
  })
  .meta({ id: "WatchInfo" });
export type WatchInfo = z.infer<typeof WatchInfo>;
