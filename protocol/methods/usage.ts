import * as z from "zod";
import { ServedRequest, UsageGrouping, UsageTotal } from "../content/cost.ts";
import { type MethodEntry, sessionId } from "./entry.ts";

export const USAGE_METHODS = {
  "usage/report": {
    about: "Adds up tokens and cost, across all sessions or for one.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({
      by: UsageGrouping.default("day"),
      days: z.int().min(1).max(36_500).optional().describe("Today included. By default 30, or all of a session's."),
      sessionId: sessionId.optional(),
    }),
    result: z.object({
      since: z.number(),
      total: UsageTotal,
      groups: z.array(z.object({ key: z.string(), total: UsageTotal })),
      requests: z
        .array(z.object({ at: z.number(), ...ServedRequest.shape }))
        .optional()
        .describe("With `sessionId`: the last 1000, oldest first."),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
