// The CLI loads this, so it does without zod.
import { oneLine } from "../text.ts";
import type { Trigger } from "./watch.ts";

/** Completes "It waits for …". */
export function describeTrigger(on: Trigger): string {
  if ("seconds" in on) return "its time";
  if ("cron" in on) return `the schedule ${oneLine(on.cron, 60)}`;
  if ("file" in on) return `a change to ${oneLine(on.file, 200)}`;
  if ("pr" in on)
    return typeof on.pr === "number"
      ? `news of pull request ${on.pr}`
      : `news of the pull request from ${oneLine(on.pr, 60)}`;
  if ("ci" in on) return `the checks of ${oneLine(on.ci, 60)}`;
  return on.prints ? `job ${on.job} to print "${oneLine(on.prints, 60)}"` : `job ${on.job} to end`;
}

/** What a person typed for a pull request: its number, as in `#12` or `!12`, or else its branch. */
export function pullRequestOf(typed: string): number | string {
  return /^[#!]?\d+$/.test(typed) ? Number(typed.replace(/\D/, "")) : typed;
}
