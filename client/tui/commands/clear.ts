import type { SlashCommand } from "./command.ts";

export const clear: SlashCommand<"hearth" | "status" | "events" | "follow"> = {
  about: "Start a new session here, with the same settings",
  async run(chat) {
    const chosen = chat.events.findLast(
      (event) => event.type.startsWith("session.") && "settings" in event && event.settings,
    );
    const settings = chosen && "settings" in chosen ? chosen.settings : undefined;
    await chat.follow(await chat.hearth.createSession({ cwd: chat.status.info.cwd, settings }));
  },
};
