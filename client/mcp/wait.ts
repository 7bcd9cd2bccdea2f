import * as z from "zod";
import { explainIssues } from "../../protocol/json/validation.ts";
import type { Params } from "../../protocol/methods/methods.ts";

/** Many clients give up on a call after a minute. */
const DEFAULT_WAIT_SECONDS = 50;

const WaitInput = z.strictObject({
  watchId: z.string().min(1).optional().describe("A watch's next firing. `hearth watch` lists the ids."),
  file: z.string().min(1).optional().describe("A change to this file, or to the entries of this folder."),
  cron: z.string().min(1).optional().describe("The next time of this schedule."),
  seconds: z.number().min(0).optional().describe("This long from now."),
  timeoutSeconds: z.number().positive().max(86_400).default(DEFAULT_WAIT_SECONDS).describe("When to stop waiting."),
});

export const WAIT_TOOL = {
  name: "wait",
  description:
    "Wait until something happens, instead of polling. Give one of watchId, file, cron and seconds. Only what " +
    "happens during the call counts. If the time runs out, call again.",
  inputSchema: z.toJSONSchema(WaitInput, { io: "input" }),
};

export type WaitRequest = Omit<Params<"watch/wait">, "cwd">;

export function waitRequest(input: unknown): WaitRequest {
  const parsed = WaitInput.safeParse(input);
  if (!parsed.success) throw new Error(`Invalid input for wait: ${explainIssues(parsed.error)}`);
  const { timeoutSeconds, ...awaited } = parsed.data;
  const { watchId, file, cron, seconds } = awaited;
  if (Object.keys(awaited).length !== 1) throw new Error("Give exactly one of watchId, file, cron and seconds.");
  if (file) return { on: { file }, timeoutSeconds };
  if (cron) return { on: { cron }, timeoutSeconds };
  return seconds === undefined ? { watchId, timeoutSeconds } : { on: { seconds }, timeoutSeconds };
}
