import { requestRules } from "../../args/rule-request.ts";
import type { SlashCommand } from "./command.ts";

export const permissions: SlashCommand<"hearth" | "session" | "feed"> = {
  about: "List rules, or allow, ask, deny or remove one; --project saves it",
  takes: "[VERB RULE]",
  async run(chat, argument) {
    const flag = /(?:^|\s)--(project|user)$/.exec(argument);
    const [, verb, rule = ""] = /^(\S*)\s*(.*)$/s.exec(argument.slice(0, flag?.index).trim()) ?? [];
    const scope = flag?.[1] === "user" ? "user" : flag ? "project" : undefined;
    const shown = await requestRules(chat.hearth, { sessionId: chat.session.id }, scope, verb || "list", rule);
    chat.feed.say(shown.split("\n"));
  },
};
