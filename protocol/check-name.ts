// A check that Hearth composes opens with a shell comment, which is what people are shown of it.
import { oneLine } from "./text.ts";

const MARK = "# Hearth checks: ";

export function namedCheck(name: string, command: string): string {
  return `${MARK}${oneLine(name, 200)}\n${command}`;
}

/** Any other check goes by its command. */
export function checkName(command: string): string {
  return command.startsWith(MARK) ? (command.slice(MARK.length).split("\n")[0] ?? "") : command;
}
