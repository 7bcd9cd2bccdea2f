import type { SlashCommand } from "./command.ts";

export const clear: SlashCommand<"hearth" | "status" | "view" | "follow"> = {
  about: "Start a new session here, with the same settings",
  async run(chat) {
    const { settings } = chat.view;
    await chat.follow(await chat.hearth.createSession({ cwd: chat.status.info.cwd, settings }));
  },
};
