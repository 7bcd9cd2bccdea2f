import * as z from "zod";
import { type MethodEntry, nothing, sessionId } from "./entry.ts";

const WorkState = z.object({ pausedSince: z.number().optional().describe("Set while `work/pause` holds.") });

export const WORK_METHODS = {
  "work/get": {
    about: "Whether lasting work is held.",
    agents: {},
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: nothing,
    result: WorkState,
  },
  "work/pause": {
    about: "Holds all goals and watches, across restarts too. A command that is running finishes first.",
    agents: "refused",
    effect: "write",
    retry: "safe",
    keepsAlive: false,
    params: nothing,
    result: WorkState,
  },
  "work/unpause": {
    about: "Ends `work/pause`, and lends this connection's environment to the turns that paused for lack of theirs.",
    agents: "refused",
    effect: "write",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId: sessionId.optional().describe("Only this one is lent the environment.") }),
    result: z.object({
      resumed: z.array(z.string()).describe("The sessions that took the environment."),
      stillPaused: z.array(z.object({ sessionId: z.string(), reason: z.string() })),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
