import * as vscode from "vscode";
import { oneLine } from "../../../../protocol/text.ts";
import { printableLine } from "../../../display/printable.ts";
import { stateText } from "../../../display/work.ts";
import type { Link } from "../wire/messages.ts";
import type { Board } from "./board.ts";

const MOST_LISTED = 10;

/** Draws what runs and what waits on the status bar's item. */
export function drawStatus(item: vscode.StatusBarItem, link: Link, { sessions, approvals, fault }: Board): void {
  const draw = (text: string, tooltip: string, isUrgent = false): void => {
    const backgroundColor = isUrgent ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (item.text !== text || item.tooltip !== tooltip) Object.assign(item, { text, tooltip, backgroundColor });
  };
  if ("reason" in link) return draw("$(warning) Hearth", link.reason);
  if (link.state === "untrusted") return draw("$(shield) Hearth", "Hearth needs a trusted workspace.");
  if (link.state === "stopped") return draw("$(circle-slash) Hearth", "The daemon is not running.");
  if (link.state === "connecting") return draw("$(sync~spin) Hearth", "Starting the daemon…");
  if (fault) return draw("$(warning) Hearth", fault);

  const running = sessions.filter(({ state, rest }) => state === "running" && !rest);
  const resting = sessions.filter(({ state, rest }) => state === "running" && rest);
  const ended = sessions.filter(({ state, outcome }) => state === "idle" && outcome);
  const counts = Object.entries({ waiting: approvals, running, resting, ended })
    .flatMap(([word, { length }]) => (length > 0 ? `${length} ${word}` : []))
    .join(", ");
  const lines = [
    ...approvals.map(({ summary }) => `Needs an answer: ${summary}`),
    ...[...running, ...resting, ...ended].map((session) => `${session.title}: ${stateText(session)}`),
  ];
  const icon = approvals.length > 0 ? "question" : running.length > 0 ? "loading~spin" : "flame";
  const tooltip = lines.slice(0, MOST_LISTED).map((line) => printableLine(oneLine(line, 100)));
  draw(
    `$(${icon}) Hearth${counts && `: ${counts}`}`,
    tooltip.join("\n") || "Nothing is running.",
    approvals.length > 0,
  );
}
