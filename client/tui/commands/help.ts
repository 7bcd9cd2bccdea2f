import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

const KEYS = [
  ["Enter", "Send. During a turn, steer it"],
  ["Tab", "Complete. During a turn, queue the prompt for after it"],
  ["Ctrl-J", "A new line; so do Shift-Enter, Alt-Enter and \\ Enter"],
  ["↑ ↓", "Earlier prompts. ↑ first takes back a queued one"],
  ["Ctrl-R", "Search the earlier prompts"],
  ["Ctrl-V", "Attach the clipboard's image"],
  ["@path", "Attach a file, folder or image"],
  ["!command", "Run it yourself. Its output goes with your next prompt"],
  ["Shift-Tab", "The next mode: ask, accept-edits, plan"],
  ["Ctrl-G", "Write the prompt in $EDITOR"],
  ["Esc", "Stop the turn, or clear the input"],
  ["Ctrl-C", "The same, and pressed again, leave"],
  ["Ctrl-D", "Leave, and let the turn go on"],
  ["Ctrl-T", "Show or hide thinking"],
  ["Ctrl-O", "Open the last result in full"],
  ["F2", "The whole transcript; / searches it"],
] as const;

export const help: SlashCommand<"status" | "feed" | "surface" | "refreshStatus" | "commands"> = {
  about: "List the commands and keys",
  async run(chat) {
    await chat.refreshStatus();
    const { width } = chat.surface;
    const row = (name: string, about: string): string[] =>
      width < 60
        ? [style.cyan(name), ...wrap(about, width, "  ")]
        : wrap(about, width, style.cyan(name.padEnd(23).concat(" ")));
    chat.feed.say([
      ...chat.commands().flatMap(({ name, takes, about }) => row(`/${name}${takes ? ` ${takes}` : ""}`, about)),
      "",
      ...KEYS.flatMap(([key, about]) => row(key, about)),
    ]);
    for (const problem of chat.status.commands.problems) chat.feed.note(problem, style.yellow);
  },
};
