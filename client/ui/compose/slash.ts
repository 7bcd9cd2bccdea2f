import { isError } from "../../../protocol/errors.ts";
import type { Result } from "../../../protocol/methods/methods.ts";
import { BUILT_IN_COMMANDS, isYielding, splitSlashCommand } from "../../../protocol/settings/slash-commands.ts";
import type { Client } from "../../core/client.ts";

const MOST_NAMED = 20;
const INSTEAD = new Map(
  Object.entries({
    "the controls under a session's prompt": ["model", "mode", "yolo", "undo", "rewind"],
    "the session's Changes": ["diff", "review", "land"],
    Watches: ["watch", "pause", "unpause"],
    "New task": ["until", "clear"],
    Usage: ["cost"],
    "the inbox": ["sessions", "resume"],
  }).flatMap(([place, names]) => names.map((name) => [name, place])),
);

export type Order = Result<"commands/expand"> & { compact?: true };

/** The prompt that typed text stands for. Throws for a command that does not exist, or only in the terminal. */
export async function orderOf(client: Client, cwd: string, typed: string): Promise<Order> {
  const { name, argument } = splitSlashCommand(typed.trim()) ?? {};
  if (name === undefined) return { text: typed };
  if (name === "compact") return { text: argument || "Nothing further.", compact: true };
  const names = (await client.call("commands/list", { cwd })).commands.map((command) => `/${command.name}`);
  const offered = ["/compact", ...names.slice(0, MOST_NAMED)].join(", ");
  const offer = `Here you can use ${offered}${names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : ""}.`;
  if (BUILT_IN_COMMANDS.some((each) => each === name) || (isYielding(name) && !names.includes(`/${name}`))) {
    const place = INSTEAD.get(name);
    throw new Error(`/${name} works only in the terminal. ${place ? `Here, use ${place}.` : offer}`);
  }
  return client.call("commands/expand", { cwd, text: typed }).catch((error) => {
    throw isError(error, "NotFound") ? new Error(`There is no command /${name}. ${offer}`) : error;
  });
}
