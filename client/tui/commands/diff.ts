import { colourDiff } from "../../display/approval.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const diff: SlashCommand<"hearth" | "session" | "feed"> = {
  about: "Show what this session has changed",
  async run({ hearth, session, feed }) {
    const { diff: text } = await hearth.call("session/diff", { sessionId: session.id });
    if (text) feed.say(colourDiff(text, style));
    else feed.note("This session has changed no file.");
  },
};
