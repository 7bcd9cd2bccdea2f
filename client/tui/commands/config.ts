import { settingValue } from "../../args/setting-value.ts";
import { settingsTable, shownSetting } from "../../display/settings.ts";
import type { Changes } from "./command.ts";
import { change, fromNextTurn, type SlashCommand } from "./command.ts";

export const config: SlashCommand<Changes | "hearth" | "isBusy"> = {
  about: "Show the settings, or change one for this session",
  takes: "[KEY [VALUE]]",
  async run(chat, argument) {
    const [, key, value] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
    if (key && value)
      return change(chat, { [key]: settingValue(key, value) }, `${key} is ${value}${fromNextTurn(chat)}.`);
    const resolved = await chat.hearth.call("config/get", { sessionId: chat.session.id });
    chat.feed.say((key ? shownSetting(resolved.settings, key) : settingsTable(resolved)).split("\n"));
  },
};
