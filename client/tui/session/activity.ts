import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Activity, SessionView } from "../../core/view/view.ts";
import { tokens } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { style } from "../text/theme.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;
const OUTPUT_LINES = 6;
const SHOWN_QUEUED = 3;
const PHASES = {
  compacting: "Summarising the conversation",
  asking: "Waiting for an answer",
  thinking: "Thinking",
  text: "Writing",
};

/** What a session is waiting for right now. */
export function activityLines(view: SessionView, model: string): string[] {
  const { turn, activity } = view;
  if (!turn) return [];
  const queued = [...view.queued.values()].map(({ turnId, promptId, text }) => {
    const line = `${turnId === promptId ? "Queued" : "Steering"}: ${splitAttachments(text).typed}`;
    return style.dim(`  ${printableLine(oneLine(line, 200))}`);
  });
  if (queued.length > SHOWN_QUEUED)
    queued.splice(SHOWN_QUEUED, Infinity, style.dim(`  and ${queued.length - SHOWN_QUEUED} more`));
  const step = turn.plan?.find(({ status }) => status === "in_progress")?.step;
  return [
    waitLine(waitedFor(view, model), activity.since),
    ...outputLines(activity.output),
    ...(step ? [style.dim(`  ◐ ${printableLine(step)}`)] : []),
    ...queued,
  ];
}

function waitedFor({ activity, calls }: SessionView, model: string): string {
  const { phase, retryAt = 0, incoming } = activity;
  const retryIn = Math.ceil((retryAt - Date.now()) / 1000);
  if (retryIn > 0) return `Retrying in ${retryIn}s`;
  if (phase) return phase === "tool_input" ? receiving(incoming) : PHASES[phase];
  const open = [...calls.values()];
  const running = open.flatMap(({ start }) => start?.summary ?? []).join(", ");
  return running || (open[0] ? `Preparing ${open[0].tool}` : `Waiting for ${model}`);
}

function receiving({ tool, characters }: Activity["incoming"] = { characters: 0 }): string {
  if (tool === "web_search") return "Searching the web";
  return characters === 0 ? `Receiving ${tool}` : `Receiving ${tool} (${tokens(characters)} characters)`;
}

export function waitLine(what: string, since: number, hint = "esc to stop"): string {
  const frame = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length] ?? "";
  const seconds = Math.max(0, Math.floor((Date.now() - since) / 1000));
  const time = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${style.cyan(frame)} ${printableLine(oneLine(what, 200))} ${style.dim(`· ${time} · ${hint}`)}`;
}

/** A progress bar redraws its line after a carriage return, so only the last state is shown. */
export function outputLines(output: string): string[] {
  const lines = output.trim() ? output.trimEnd().split(/\r?\n/).slice(-OUTPUT_LINES) : [];
  return lines.map((line) => style.dim(`  │ ${printable(line.slice(line.lastIndexOf("\r") + 1))}`));
}
