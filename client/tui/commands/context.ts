import { contextTable } from "../../display/format.ts";
import type { SlashCommand } from "./command.ts";

export const context: SlashCommand<"hearth" | "session" | "feed"> = {
  about: "Show what fills the model's window",
  async run({ hearth, session, feed }) {
    feed.say(contextTable(await hearth.call("session/context", { sessionId: session.id })).split("\n"));
  },
};
