import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { SessionView } from "../../core/view/view.ts";
import { waitedFor } from "../../display/activity.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { unfitted, urlRows } from "../../display/result.ts";
import { clip } from "../text/lines.ts";
import { style } from "../text/theme.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;
const OUTPUT_LINES = 6;
const LEAST_ROOM = 24;
const SHOWN_QUEUED = 3;

/** What a session is waiting for right now. */
export function activityLines(view: SessionView, model: string, width: number, canWithdraw: boolean): string[] {
  const { turn, activity, landing } = view;
  if (!turn) return landing ? [waitLine("Landing", activity.since, width), ...outputLines(activity.output)] : [];
  const queued = queuedLines(view);
  if (canWithdraw) queued.push(style.dim("  ↑ takes your last one back, to edit or drop"));
  const output = outputLines(activity.output);
  const step = turn.plan?.find(({ status }) => status === "in_progress")?.step;
  return [
    turn.rest ? restLine(turn.rest.type === "turn.paused") : waitLine(waitedFor(view, model), activity.since, width),
    ...urlRows(activity.urls ?? [], output, style).flatMap(unfitted),
    ...output,
    ...(step ? [style.dim(`  ◐ ${printableLine(step)}`)] : []),
    ...queued,
  ];
}

export function queuedLines(view: SessionView): string[] {
  const queued = [...view.queued.values()].map(({ turnId, promptId, text }) => {
    const line = `${turnId === promptId ? "Queued" : "Steering"}: ${splitAttachments(text).typed}`;
    return style.dim(`  ${printableLine(oneLine(line, 200))}`);
  });
  if (queued.length > SHOWN_QUEUED)
    queued.splice(SHOWN_QUEUED, Infinity, style.dim(`  and ${queued.length - SHOWN_QUEUED} more`));
  return queued;
}

/** It does not move, so that a night's sleep draws nothing. */
function restLine(isPaused: boolean): string {
  const hint = `· ${isPaused ? "/unpause to go on · " : ""}esc to stop`;
  return `${style.yellow("○")} ${isPaused ? "Paused" : "Sleeping"} ${style.dim(hint)}`;
}

/** A long `what` is cut, so that the time and the hint stay in sight. */
export function waitLine(what: string, since: number, width: number, hint = "esc to stop"): string {
  const frame = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length] ?? "";
  const seconds = Math.max(0, Math.floor((Date.now() - since) / 1000));
  const time = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  const end = `· ${time} · ${hint}`;
  const room = Math.max(LEAST_ROOM, width - end.length - 3);
  return `${style.cyan(frame)} ${clip(printableLine(oneLine(what, 200)), room)} ${style.dim(end)}`;
}

/** A progress bar redraws its line after a carriage return, so only the last state is shown. */
export function outputLines(output: string): string[] {
  const lines = output.trim() ? output.trimEnd().split(/\r?\n/).slice(-OUTPUT_LINES) : [];
  return lines.map((line) => style.dim(`  │ ${printable(line.slice(line.lastIndexOf("\r") + 1))}`));
}
