// After a restart a goal has only the harmless part of its environment. A check that fails for that must not be "fixed".
import type { GoalCheck } from "../../protocol/content/goal.ts";
import { ripgrep } from "../../tools/search/ripgrep.ts";
import type { ToolHost } from "../../tools/tool.ts";
import { linesOf } from "./failure.ts";

/** Set by shells, terminals and desktops, or withheld from commands in any case. */
const INCIDENTAL =
  /^(_|SHLVL|(OLD)?PWD|PS\d|(COLOR)?TERM\w*|COLORFGBG|\w*COLORS?|COLUMNS|LINES|HOSTNAME|MAIL|EDITOR|VISUAL|PAGER|LESS\w*|HIST\w+|TMUX\w*|STY|(WAYLAND_)?DISPLAY|WINDOWID|XAUTHORITY|(XDG|DBUS|GNOME|KDE|GTK|QT|VTE|ITERM|KITTY|VSCODE|SSH|npm|HEARTH|ANTHROPIC|OPENAI|OPENROUTER)_\w+)$/;

/** The variables whose lack may explain this failure. There are none if it is like those before it. */
export async function suspectsOf(
  check: GoalCheck & { command: string },
  earlier: GoalCheck[],
  leftOut: string[],
  host: ToolHost,
): Promise<string[]> {
  const missing = leftOut.filter((name) => /^\w+$/.test(name) && !INCIDENTAL.test(name));
  const known = linesOf(earlier.map(({ output }) => output).join("\n"));
  const fresh = [...linesOf(check.output)].filter((line) => !known.has(line));
  const isNewOutcome = earlier.every(({ outcome }) => outcome !== check.outcome);
  if (missing.length === 0 || (fresh.length === 0 && !isNewOutcome)) return [];

  const words = new Set(`${check.command}\n${check.output}`.match(/\w+/g));
  const named = missing.filter((name) => words.has(name));
  if (named.length > 0 || earlier.length === 0) return named;
  const used = await usedInFolder(missing, host);
  return used.length === 0 && isNewOutcome ? missing : used;
}

async function usedInFolder(names: string[], host: ToolHost): Promise<string[]> {
  const used = new Set<string>();
  const args = ["--no-filename", "--no-line-number", "-owF", ...names.flatMap((name) => ["-e", name]), "."];
  const onRecord = (name: string): boolean => used.add(name).size < names.length;
  await ripgrep({ cwd: host.folder.root, args, separator: "\n", onRecord }, host);
  return names.filter((name) => used.has(name));
}
