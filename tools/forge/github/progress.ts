import * as z from "zod";
import { text } from "../api/fields.ts";
import type { CheckState } from "../api/forge.ts";
import { optionalText } from "./client.ts";

/** What a check run, a job and a workflow run have in common. */
export const progress = z.object({
  id: z.number(),
  name: text,
  status: text,
  conclusion: text,
  html_url: optionalText,
});

const STATUSES: Record<string, CheckState> = {
  queued: "queued",
  requested: "queued",
  pending: "queued",
  in_progress: "running",
  waiting: "awaitingApproval",
  action_required: "awaitingApproval",
};
const CONCLUSIONS: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  timed_out: "failed",
  startup_failure: "failed",
  cancelled: "cancelled",
  skipped: "skipped",
  neutral: "skipped",
  action_required: "awaitingApproval",
};

export function stateOf({ status, conclusion }: { status: string; conclusion: string }): CheckState {
  return (status === "completed" ? CONCLUSIONS[conclusion] : STATUSES[status]) ?? "unknown";
}
