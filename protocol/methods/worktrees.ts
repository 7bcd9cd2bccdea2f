import * as z from "zod";
import { Image } from "../content/content.ts";
import { Until } from "../content/goal.ts";
import { Attempt, WorktreeName } from "../content/worktree.ts";
import { SessionSettings, TurnSettings } from "../settings/settings.ts";
import { cwd, type MethodEntry, sessionId } from "./entry.ts";

const MOST_ATTEMPTS = 10;
const notes = z.array(z.string()).describe("For the user, a sentence each.");

export const WORKTREE_METHODS = {
  "worktree/land": {
    about:
      "Queues a session's worktree to land on its base branch, and returns at once. `landing.ended` tells the outcome, " +
      "and `session/cancel` stops it. If it is landing already, this returns that landing.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({
      sessionId,
      check: Until.shape.command.optional().describe("By default the session's goal, or else the project's `check`."),
      message: z
        .string()
        .trim()
        .min(1)
        .max(20_000)
        .optional()
        .describe("Of the commit. By default, the session's title."),
      fix: z.boolean().optional().describe("A conflict or a failed check goes back to the agent, as a goal."),
    }),
    result: z.object({
      landingId: z.string(),
      after: z.int().describe("Subscribe after this `seq` to get all of its events."),
    }),
  },
  "worktree/discard": {
    about: "Removes a session's worktree and branch. Its work stays under a git ref, for `worktree/restore`.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ sessionId }),
    result: z.object({ branch: z.string(), ref: z.string(), notes }),
  },
  "worktree/restore": {
    about: "Brings back a discarded worktree, with its branch and its uncommitted files.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ sessionId }),
    result: z.object({ cwd: z.string(), branch: z.string(), notes }),
  },
  "attempts/start": {
    about: "Gives one goal to several sessions, each in a new worktree. `until.budgetUsd` is for all of them together.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({
      cwd,
      text: z.string().regex(/\S/, "the prompt is empty"),
      images: z.array(Image).max(20).optional(),
      until: Until,
      count: z.int().min(2).max(MOST_ATTEMPTS),
      models: z.array(z.string().min(1)).max(MOST_ATTEMPTS).optional().describe("Dealt out in turn."),
      name: WorktreeName.optional().describe("The branches are this with a number. By default, named after `text`."),
      agent: z.string().min(1).optional(),
      settings: SessionSettings.optional().describe("For the sessions."),
      turnSettings: TurnSettings.optional().describe("For the goal's turns only."),
    }),
    result: z.object({ sessionIds: z.array(z.string()), notes }),
  },
  "attempts/get": {
    about: "Compares the attempts of which this session is one.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: z.object({
      command: z.string(),
      attempts: z.array(Attempt),
      best: z
        .object({ sessionId: z.string(), reason: z.string() })
        .optional()
        .describe("Set once all have ended, if any passed: tests untouched first, then the smallest diff, then cost."),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
