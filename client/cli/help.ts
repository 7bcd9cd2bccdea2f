import { columns } from "../../protocol/text.ts";
import { type Command, flagUsage } from "../args/command.ts";
import { COMMANDS } from "./commands.ts";

function indented(rows: string[][]): string {
  return columns(rows).replace(/^/gm, "  ");
}

/** Breaks each line of over 100 characters at a space. */
function wrapped(text = ""): string {
  return text.replace(/(?=.{101})(.{1,100}) /g, "$1\n");
}

export function commandHelp(name: string, { usage, details, flags, example }: Command): string {
  const rows = Object.entries(flags).map(([long, flag]) => [
    `${flag.short ? `-${flag.short},` : "   "} ${flagUsage(long, flag)}`,
    flag.about,
  ]);
  const flagList = rows.length > 0 && `Flags:\n${indented(rows)}`;
  return [`Usage: ${usage}`, `${COMMANDS[name]?.about}.`, wrapped(details), flagList, `Example:\n  ${example}`]
    .filter(Boolean)
    .join("\n\n");
}

export function overview(): string {
  const rows = Object.entries(COMMANDS).map(([name, { about }]) => [name, about]);
  return [
    "Hearth is a coding agent that lives in one local daemon.",
    "Usage: hearth [FLAGS]\n       hearth [run] [FLAGS] PROMPT...\n       hearth COMMAND [ARGS]",
    `Commands:\n${indented([...rows, ["help", "Explain a command: hearth help run"]])}`,
    'Example:\n  hearth "fix the failing test"',
    "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 stopped early, 130 cancelled.",
  ].join("\n\n");
}
