import { BUILT_IN_COMMANDS } from "../../protocol/settings/slash-commands.ts";
import type { ChatParts, SlashCommand } from "./commands/command.ts";
import * as table from "./commands/table.ts";

/** The compiler holds the table and the reserved names equal. */
const COMMANDS: Record<(typeof BUILT_IN_COMMANDS)[number], SlashCommand> = table;
const NAMES = BUILT_IN_COMMANDS as readonly (keyof typeof table)[] satisfies readonly (keyof typeof COMMANDS)[];

export function slashCommands(): (SlashCommand & { name: string })[] {
  return NAMES.map((name) => ({ name, ...COMMANDS[name] }));
}

export async function runSlashCommand(chat: ChatParts, line: string, delivery: "steer" | "queue"): Promise<void> {
  const [, typed = "", argument = ""] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
  const command = slashCommands().find(({ name }) => name === typed);
  if (!command) {
    const { text } = await chat.hearth.call("commands/expand", { cwd: chat.status.info.cwd, text: line });
    return chat.send(text, delivery, undefined, line);
  }
  if (argument && !command.takes) throw new Error(`/${typed} takes nothing after it.`);
  chat.feed.echo(line);
  await command.run(chat, argument);
}
