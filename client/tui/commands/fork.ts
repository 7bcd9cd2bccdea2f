import type { SlashCommand } from "./command.ts";

export const fork: SlashCommand<"session" | "follow"> = {
  about: "Go on in a copy of this session",
  run: async (chat) => chat.follow(await chat.session.fork()),
};
