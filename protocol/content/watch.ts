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
      z.strictObject({
        pr: z
          .union([z.int().positive(), z.string().min(1).max(300)])
          .describe(
            "A failed check, a review, a conflict or the end of this pull request. A branch stands for the one from it, even a later one.",
          ),
        green: z.boolean().optional().describe("Also when its checks have all passed."),
      }),
      z.strictObject({
        ci: z.string().min(1).max(300).describe("Each failed check of this branch or commit, until it is green."),
      }),
    ],
    "give one of {seconds}, {cron}, {file}, {job, prints?}, {pr} and {ci}",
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
  mayMerge: z
    .boolean()
    .optional()
    .describe("The session may merge the watched pull request unasked, and is woken when it is green."),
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
    repository: z.string().optional().describe("For a forge, such as `github.com/owner/name`."),
    problem: z.string().optional().describe("Why its forge cannot be polled now, with the way out."),
  })
  .meta({ id: "WatchInfo" });
export type WatchInfo = z.infer<typeof WatchInfo>;
