import { typedPath } from "../../args/typed-path.ts";
import { homeShort } from "../../display/sessions.ts";
import { fromNextTurn, type SlashCommand } from "./command.ts";

export const addDir: SlashCommand<"session" | "status" | "view" | "feed" | "isBusy"> = {
  about: "Let the session work in another folder too",
  takes: "[DIR|off]",
  async run(chat, argument) {
    let addDirs = chat.view.addDirs ?? [];
    if (argument) {
      addDirs = argument === "off" ? [] : [...new Set([...addDirs, typedPath(argument, chat.status.info.cwd)])];
      await chat.session.update({ addDirs });
    }
    const when = argument ? fromNextTurn(chat) : "";
    const list = addDirs.map(homeShort).join(", ");
    chat.feed.note(list ? `This session also works in ${list}${when}.` : `No folder is added${when}.`);
  },
};
