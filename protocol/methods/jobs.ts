import * as z from "zod";
import { type MethodEntry, sessionId } from "./entry.ts";

export const JOB_METHODS = {
  "job/list": {
    about: "The background jobs of one session or of all: those that run, and the latest that ended.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId: sessionId.optional() }),
    result: z.object({
      jobs: z.array(
        z.object({
          sessionId: z.string(),
          job: z.int(),
          command: z.string(),
          status: z.string().describe("`running`, or how it ended."),
          startedAt: z.number(),
        }),
      ),
    }),
  },
  "job/output": {
    about: "The end of a job's output. The model still gets what it has not read.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, job: z.int() }),
    result: z.object({ output: z.string() }),
  },
  "job/stop": {
    about: "Ends a job and all that it started.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, job: z.int() }),
    result: z.object({ status: z.string() }),
  },
} as const satisfies Record<string, MethodEntry>;
