import type { SlashCommand } from "./command.ts";

export const exit: SlashCommand<"leave"> = {
  about: "Leave. A turn that is under way goes on",
  run: (chat) => chat.leave(),
};
