import type { AvailableCommand } from "@agentclientprotocol/sdk";
import type { Gather } from "../../protocol/content/gather.ts";
import type { Until } from "../../protocol/content/goal.ts";
import { splitSlashCommand } from "../../protocol/settings/slash-commands.ts";
import { readUntil, UNTIL_USAGE } from "../args/until-words.ts";
import type { Hearth } from "../sdk/index.ts";

const COMPACT = { name: "compact", description: "Replace the conversation with a summary", input: { hint: "focus" } };
const UNTIL = { name: "until", description: "Go on until a command passes", input: { hint: '"check" task' } };

/** A user's own `/until` takes the place of Hearth's. */
export async function availableCommands(hearth: Hearth, cwd: string): Promise<AvailableCommand[]> {
  const { commands } = await hearth.call("commands/list", { cwd });
  const own = commands.map(({ name, description, argumentHint }) => ({
    name,
    description,
    input: argumentHint ? { hint: argumentHint } : undefined,
  }));
  return [COMPACT, ...(own.some(({ name }) => name === UNTIL.name) ? [] : [UNTIL]), ...own];
}

/** The prompt that typed text stands for. */
export async function orderOf(
  hearth: Hearth,
  cwd: string,
  typed: string,
): Promise<{ text: string; compact?: true; until?: Until; gather?: Gather }> {
  const command = splitSlashCommand(typed);
  if (!command) return { text: typed };
  if (command.name === COMPACT.name) return { text: command.argument.trim() || "Nothing further.", compact: true };
  if (command.name === UNTIL.name && (await availableCommands(hearth, cwd)).includes(UNTIL)) {
    const { until, task } = await readUntil(command.argument);
    if (!task) throw new Error(UNTIL_USAGE);
    return { text: task, until };
  }
  return hearth.call("commands/expand", { cwd, text: typed });
}
