import { BUILT_IN_COMMANDS, isYielding, YIELDING_COMMANDS } from "../../protocol/settings/slash-commands.ts";
import type { ChatParts, SlashCommand } from "./commands/command.ts";
import * as table from "./commands/table.ts";

const OWN_NAMES = [...BUILT_IN_COMMANDS, ...YIELDING_COMMANDS] as const;
/** The compiler holds the table and the names equal. */
const COMMANDS: Record<(typeof OWN_NAMES)[number], SlashCommand> = table;
const NAMES = OWN_NAMES as readonly (keyof typeof table)[] satisfies readonly (keyof typeof COMMANDS)[];

export function slashCommands(): (SlashCommand & { name: string })[] {
  return NAMES.map((name) => ({ name, ...COMMANDS[name] }));
}

export async function runSlashCommand(chat: ChatParts, line: string, delivery: "steer" | "queue"): Promise<void> {
  const [, typed = "", argument = ""] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
  const command = slashCommands().find(({ name }) => name === typed);
  if (!command || (isYielding(typed) && (await isWritten(chat, typed)))) {
    const { text, gather } = await chat.hearth.call("commands/expand", { cwd: chat.status.info.cwd, text: line });
    return chat.send(text, delivery, undefined, line, gather);
  }
  if (argument && !command.takes) throw new Error(`/${typed} takes nothing after it.`);
  if (!command.isPrompt) chat.feed.echo(line);
  await command.run(chat, argument);
}

/** Whether the user has a markdown command of this name. A folder that is gone has none. */
async function isWritten({ hearth, status }: ChatParts, name: string): Promise<boolean> {
  const { commands } = await hearth.call("commands/list", { cwd: status.info.cwd }).catch(() => status.commands);
  return commands.some((command) => command.name === name);
}
