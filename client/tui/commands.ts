import type { BUILT_IN_COMMANDS } from "../../protocol/settings/slash-commands.ts";
import type { Chat } from "./chat.ts";
import { clear } from "./commands/clear.ts";
import type { SlashCommand } from "./commands/command.ts";
import { compact } from "./commands/compact.ts";
import { config } from "./commands/config.ts";
import { context } from "./commands/context.ts";
import { copy } from "./commands/copy.ts";
import { cost } from "./commands/cost.ts";
import { cwd } from "./commands/cwd.ts";
import { diff } from "./commands/diff.ts";
import { effort } from "./commands/effort.ts";
import { exit } from "./commands/exit.ts";
import { fork } from "./commands/fork.ts";
import { help } from "./commands/help.ts";
import { mode } from "./commands/mode.ts";
import { model } from "./commands/model.ts";
import { permissions } from "./commands/permissions.ts";
import { rename } from "./commands/rename.ts";
import { resume } from "./commands/resume.ts";
import { rewind } from "./commands/rewind.ts";
import { save } from "./commands/save.ts";
import { sessions } from "./commands/sessions.ts";
import { thinking } from "./commands/thinking.ts";
import { tools } from "./commands/tools.ts";
import { undo } from "./commands/undo.ts";
import { verbose } from "./commands/verbose.ts";
import { web } from "./commands/web.ts";
import { yolo } from "./commands/yolo.ts";

const COMMANDS: Record<(typeof BUILT_IN_COMMANDS)[number], SlashCommand> = {
  help,
  model,
  effort,
  thinking,
  verbose,
  web,
  mode,
  yolo,
  permissions,
  cwd,
  config,
  tools,
  cost,
  context,
  compact,
  clear,
  save,
  copy,
  sessions,
  resume,
  rename,
  fork,
  diff,
  undo,
  rewind,
  exit,
};

export function slashCommands(): (SlashCommand & { name: string })[] {
  return Object.entries(COMMANDS).map(([name, command]) => ({ name, ...command }));
}

export async function runSlashCommand(chat: Chat, line: string, delivery: "steer" | "queue"): Promise<void> {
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
