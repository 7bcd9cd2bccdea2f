import type { Changes } from "./command.ts";
import { change, type SlashCommand, switched } from "./command.ts";

export const thinking: SlashCommand<Changes | "options"> = {
  about: "Show or hide the model's thinking",
  takes: "[on|off]",
  run(chat, argument) {
    const showThinking = switched(argument, chat.options.thinking);
    chat.options.thinking = showThinking;
    return change(chat, { showThinking }, `Thinking is ${showThinking ? "shown" : "hidden"}.`);
  },
};
