import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../protocol/environment.ts";
import { quote, type Shell, searchPath } from "../system-shell.ts";
import { ToolError } from "../tool.ts";

/** Ctrl-C and Ctrl-D, as a model may write them. */
const KEYS = new Map([
  ["^C", "\x03"],
  ["\x03", "\x03"],
  ["^D", "\x04"],
  ["\x04", "\x04"],
]);

/** A line of bash that runs a command on a terminal of its own, made by script(1), and types its stdin there. */
export function onTerminal(command: string, shell: Shell, env: Env): string {
  const script =
    shell.name === "bash" && [...searchPath(env), "/usr/bin"].map((folder) => join(folder, "script")).find(existsSync);
  if (!script) {
    throw new ToolError(
      "Not run: a terminal needs bash and the program script (from util-linux), on Linux or macOS. " +
        "Pass the flags that make the command non-interactive, or pipe its answers in.",
    );
  }
  const inner = quote(`stty cols 120 rows 40; eval ${quote(command)}`);
  // Programs ask nothing where CI is set. With no history, a shell cannot recall a line that the gate never saw.
  const setUp = `${env.CI === undefined ? "unset CI; " : ""}export TERM=xterm HISTFILE=/dev/null`;
  return process.platform === "linux"
    ? `${setUp}; SHELL=${quote(shell.program)} exec ${quote(script)} -qefc ${inner} /dev/null`
    : // BSD's script takes a pipe for its input, but no socket.
      `${setUp}; exec ${quote(script)} -q /dev/null ${quote(shell.program)} -c ${inner} < <(cat)`;
}

/**
 * What to send for the text that a call types. Only whole lines of plain text can be typed, since the gate could not judge a
 * command that was put together from pieces, corrections or completions.
 */
export function keysOf(input: string): string {
  const key = KEYS.get(input);
  if (key) return key;
  const lines = input.replace(/\r?\n$|\r$/, "");
  if (/[^\P{Cc}\n]|\\$/u.test(lines)) {
    throw new ToolError("A job takes whole lines, with no tab, control key or final backslash; or ^C or ^D alone.");
  }
  return `${lines}\n`.replaceAll("\n", "\r");
}
