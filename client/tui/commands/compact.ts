import type { SlashCommand } from "./command.ts";

export const compact: SlashCommand<"send"> = {
  about: "Replace the conversation with a summary",
  takes: "[FOCUS]",
  run: (chat, focus) => chat.send(focus || "Nothing further.", "queue", true, `/compact ${focus}`.trim()),
};
