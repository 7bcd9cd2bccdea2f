import type { Changes } from "./command.ts";
import { change, fromNextTurn, type SlashCommand, switched } from "./command.ts";

export const web: SlashCommand<Changes | "status" | "isBusy"> = {
  about: "Let the model search the web",
  takes: "[on|off]",
  run(chat, argument) {
    const webSearch = switched(argument, chat.status.settings.webSearch);
    return change(chat, { webSearch }, `Web search is ${webSearch ? "on" : "off"}${fromNextTurn(chat)}.`);
  },
};
