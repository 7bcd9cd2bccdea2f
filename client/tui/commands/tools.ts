import { columns, firstSentence } from "../../../protocol/text.ts";
import { printableLine } from "../../display/printable.ts";
import { clip } from "../text/lines.ts";
import { fromNextTurn, type SlashCommand } from "./command.ts";

export const tools: SlashCommand<"hearth" | "session" | "feed" | "surface" | "isBusy"> = {
  about: "List the model's tools, or switch one",
  takes: "[on|off NAME]",
  async run(chat, argument) {
    const sessionId = chat.session.id;
    const { tools: all, profile } = await chat.hearth.call("session/tools", { sessionId });
    if (!argument) {
      const rows = all.map(({ name, isOn, description }) => [
        name,
        isOn ? "on" : "off",
        printableLine(firstSentence(description)),
      ]);
      return chat.feed.say(
        columns(rows)
          .split("\n")
          .map((line) => clip(line, chat.surface.width)),
      );
    }
    const [, state, name] = /^(on|off)\s+(\S+)$/.exec(argument) ?? [];
    if (!name || !all.some((tool) => tool.name === name)) throw new Error("Give on or off, and a name from /tools.");
    const others = (profile.disableTools ?? []).filter((each) => each !== name);
    const disableTools = state === "on" ? others : [...others, name];
    if (name === "apply_patch" && state === "on" && ["edit_file", "write_file"].every((each) => others.includes(each)))
      throw new Error("apply_patch stays off while edit_file and write_file both are. Switch one of them on first.");
    await chat.hearth.call("session/update", { sessionId, profile: { ...profile, disableTools } });
    chat.feed.note(`${name} is ${state}${fromNextTurn(chat)}. The prompt cache starts afresh.`);
  },
};
