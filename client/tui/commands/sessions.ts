import { sessionTable } from "../../display/sessions.ts";
import { clip } from "../text/lines.ts";
import type { SlashCommand } from "./command.ts";

export const sessions: SlashCommand<"hearth" | "feed" | "surface"> = {
  about: "List the latest sessions, or search all",
  takes: "[WORDS]",
  async run({ hearth, feed, surface }, query) {
    const { sessions: found } = await hearth.call("session/list", { query: query || undefined, limit: 15 });
    if (found.length === 0) feed.note("No session matches.");
    else
      feed.say(
        sessionTable(found)
          .split("\n")
          .map((line) => clip(line, surface.width)),
      );
  },
};
