// The lines for landings and reverted hunks. All are safe for a terminal, and none is wrapped.
import type { EventOf } from "../../protocol/events/events.ts";
import { oneLine, plural } from "../../protocol/text.ts";
import type { Change } from "../core/view/view.ts";
import { printable, printableLine } from "./printable.ts";
import type { Style } from "./style.ts";

const MOST_FILES = 20;
const OUTPUT_LINES = 30;
const CHECK_SOURCES = { request: "", goal: " (the session's goal)", project: " (the project's check)" };

export function landingLines(change: Change, style: Style): string[] {
  switch (change.type) {
    case "landing.queued":
      return [queuedLine(change, style)];
    case "landing.progressed":
      return [style.dim(`  ${printableLine(change.text)}`)];
    case "landing.ended":
      return endLines(change, style);
    case "worktree.removed":
      return [style.dim(`  The worktree of ${printableLine(change.branch)} is ${REMOVALS[change.cause]}.`)];
    case "review.reverted":
      return [
        style.dim(`Reverted ${plural(change.hunks, "hunk")} in ${printableLine(some(change.files).join(", "))}.`),
      ];
    default:
      return [];
  }
}

const REMOVALS = { landed: "removed", discarded: "discarded" };

function queuedLine({ branch, base, check, ahead }: EventOf<"landing.queued">, style: Style): string {
  const facts = [
    check ? `check: ${oneLine(check.command, 200)}${CHECK_SOURCES[check.source]}` : "no check",
    ahead > 0 && `behind ${plural(ahead, "other")}`,
  ].filter(Boolean);
  return (
    style.bold(printableLine(`Landing ${branch} on ${base}`)) + style.dim(printableLine(` · ${facts.join(" · ")}`))
  );
}

function endLines(
  { status, reason, files = [], output = "", notes = [] }: EventOf<"landing.ended">,
  style: Style,
): string[] {
  const mark = status === "landed" ? style.green("✓") : style.red("✗");
  const printed = output.split(/\r\n|[\r\n]/).filter((line) => line.trim());
  const hidden = printed.length - OUTPUT_LINES;
  const quoted = [...(hidden > 0 ? [`… ${plural(hidden, "earlier line")}`] : []), ...printed.slice(-OUTPUT_LINES)];
  return [
    ...quoted.map((line) => `  ${style.dim("│")} ${printable(line)}`),
    ...`${mark} ${printable(reason).replaceAll("\n", "\n  ")}`.split("\n"),
    ...(files.every((file) => reason.includes(file)) ? [] : some(files)).map((file) => `    ${printableLine(file)}`),
    ...notes.map((note) => style.yellow(`! ${printableLine(note)}`)),
  ];
}

function some(files: string[]): string[] {
  return files.length > MOST_FILES ? [...files.slice(0, MOST_FILES), `and ${files.length - MOST_FILES} more`] : files;
}
