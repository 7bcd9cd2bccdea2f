import type { SlashCommand } from "./command.ts";

export const rename: SlashCommand<"session" | "feed"> = {
  about: "Give the session a title",
  takes: "TITLE",
  async run({ session, feed }, title) {
    if (!title) throw new Error("Give the title: /rename TITLE");
    feed.note(`The session is called ${(await session.update({ title })).title}.`);
  },
};
