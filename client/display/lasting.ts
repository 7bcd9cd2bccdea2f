// The lines for goals, rests, watches and jobs. All are safe for a terminal, and none is wrapped.

import { checkName } from "../../protocol/check-name.ts";
import type { ChangedFile, GoalCheck, Receipt, Until } from "../../protocol/content/goal.ts";
import { dollars } from "../../protocol/content/money.ts";
import { describeTrigger } from "../../protocol/content/trigger-text.ts";
import type { Trigger } from "../../protocol/content/watch.ts";
import type { EventOf } from "../../protocol/events/events.ts";
import { oneLine, plural } from "../../protocol/text.ts";
import type { Change, ChangeOf } from "../core/view/view.ts";
import { costText } from "./cost.ts";
import { duration, shortId } from "./format.ts";
import { landingLines } from "./landing.ts";
import { printableLine } from "./printable.ts";
import type { Style } from "./style.ts";
import { clockTime, span } from "./time.ts";

const MOST_NAMED = 5;
const FAILURE_LINES = 6;

/** What a transcript says of a change, if the change belongs to lasting work or to a landing. */
export function lastingLines(change: Change, style: Style): string[] {
  switch (change.type) {
    case "turn.started":
      return change.until ? goalLines(change.until, style) : [];
    case "goal.checked":
      return checkedLines(change, style);
    case "turn.sleeping":
      return [style.yellow(`Sleeping until ${clockTime(change.until, change.at)}. ${printableLine(change.reason)}`)];
    case "turn.paused":
      return [style.yellow(`Paused. ${printableLine(change.reason)}`)];
    case "turn.resumed":
      return [style.dim("Going on.")];
    case "watch.added":
      return [
        style.dim(`Watch ${shortId(change.watchId)} waits for ${awaited(change, change.at)}: ${brief(change.text)}`),
      ];
    case "watch.ended":
      return [style.dim(`Watch ${shortId(change.watchId)} has ended. ${printableLine(change.reason)}`)];
    case "job.ended":
      return [
        `${mark(change.ok, style)} Job ${change.job} ended: ${brief(change.command)}${style.dim(` · ${brief(change.status)}`)}`,
      ];
    case "turn.ended":
      return receiptLines(change, style);
    default:
      return landingLines(change, style);
  }
}

export function goalLines({ command, tries, budgetUsd, timeoutSeconds }: Until, style: Style): string[] {
  const limits = [plural(tries, "try", "tries"), dollars(budgetUsd), timeoutSeconds && span(timeoutSeconds * 1000)];
  return [
    `${style.bold("Goal:")} ${brief(checkName(command), 200)}${style.dim(` · at most ${limits.filter(Boolean).join(", ")}`)}`,
  ];
}

/** For the time that a check runs. */
export function checkingLine({ command, attempt, tries }: ChangeOf<"goal.checking">): string {
  return `Checking, ${tryText(attempt, tries)}: ${brief(checkName(command))}`;
}

/** A check's result, and under a failure the end of its output. */
export function checkedLines(check: GoalCheck & { tries?: number }, style: Style): string[] {
  const { ok, attempt, tries, outcome, output, ms } = check;
  const facts = [tryText(attempt, tries), brief(outcome), duration(ms)].filter(Boolean).join(" · ");
  const printed = ok ? [] : output.split(/\r\n|[\r\n]/).filter((line) => line.trim() && line !== `[${outcome}]`);
  return [
    `${mark(ok, style)} Check${style.dim(` · ${facts}`)}`,
    ...printed.slice(-FAILURE_LINES).map((line) => style.dim(`  │ ${brief(line, 200)}`)),
  ];
}

/** Empty if the turn had no goal. The turn's `reason`, which says why it gave up, is for the caller to print. */
export function receiptLines(
  { receipt, status, cost }: Pick<EventOf<"turn.ended">, "receipt" | "status" | "cost">,
  style: Style,
): string[] {
  if (!receipt) return [];
  const row = (name: string, value: string): string => `  ${style.dim(name.padEnd(7))}${value}`;
  const warning = (what: string, files: ChangedFile[]): string[] =>
    files.length > 0 ? [style.yellow(`! The work touched ${what}: ${fileList(files, files.length)}`)] : [];
  const outcome = receipt.isMet ? "Goal met" : `Goal not met (${status === "stopped" ? "gave up" : status})`;
  return [
    `${mark(receipt.isMet, style)} ${style.bold(`${outcome}:`)} ${brief(checkName(receipt.command), 200)}`,
    row("check", lastCheckText(receipt)),
    row("files", filesText(receipt)),
    row("took", [span(receipt.ms), cost && costText(cost)].filter(Boolean).join(" · ")),
    ...warning("tests", receipt.tests),
    ...warning("the check itself", receipt.scripts),
  ];
}

export function tryText(attempt: number, tries?: number): string {
  return tries === undefined ? `try ${attempt}` : `try ${attempt} of ${tries}`;
}

/** The try that is under way, once `checks` are over. */
export function currentTry(checks: number, tries: number): string {
  return tryText(Math.min(checks + 1, tries), tries);
}

/** Completes "It waits for …", with the time that is next due as seen from `now`. */
export function awaited(
  { on, nextAt, problem }: { on: Trigger; nextAt?: number; problem?: string },
  now = Date.now(),
): string {
  const trigger = printableLine(describeTrigger(on));
  if (nextAt === undefined) return problem ? `${trigger} (paused: see hearth watch)` : trigger;
  return "seconds" in on ? clockTime(nextAt, now) : `${trigger}, next at ${clockTime(nextAt, now)}`;
}

function lastCheckText({ lastCheck, isMet, tries }: Receipt): string {
  if (!lastCheck) return "never ran to its end";
  const when = `on ${tryText(lastCheck.attempt, tries)}`;
  return isMet ? `passed ${when}` : `${lastCheck.ok ? "ended" : "failed"} ${when} (${brief(lastCheck.outcome)})`;
}

function filesText({ files, fileCount, isIncomplete, outsideGit }: Receipt): string {
  const where = outsideGit ? ` in ${printableLine(outsideGit.join(", "))}, outside git,` : "";
  const gap = `what commands changed${where} was not recorded`;
  if (fileCount === 0) return isIncomplete ? `unknown: ${gap}` : "none changed";
  return fileList(files, fileCount) + (isIncomplete ? ` (incomplete: ${gap})` : "");
}

function fileList(files: ChangedFile[], count: number): string {
  const named = files.slice(0, MOST_NAMED).map(({ path, change }) => `${printableLine(path)} ${change}`);
  return [...named, ...(count > named.length ? [`and ${count - named.length} more`] : [])].join(", ");
}

function mark(ok: boolean, style: Style): string {
  return ok ? style.green("✓") : style.red("✗");
}

function brief(text: string, length = 100): string {
  return printableLine(oneLine(text, length));
}
