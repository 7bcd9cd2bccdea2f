import { typedPath } from "../../args/typed-path.ts";
import { homeShort } from "../../display/sessions.ts";
import type { SlashCommand } from "./command.ts";

export const cwd: SlashCommand<"session" | "status" | "feed" | "refreshStatus"> = {
  about: "Show or change the working folder",
  takes: "[DIR]",
  async run(chat, argument) {
    if (argument) await chat.session.update({ cwd: typedPath(argument, chat.status.info.cwd) });
    await chat.refreshStatus();
    chat.feed.note(`The folder is ${homeShort(chat.status.info.cwd)}.`);
  },
};
