import { shortId } from "../../display/format.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const pause: SlashCommand<"hearth" | "feed"> = {
  about: "Hold the goals and watches of every session",
  async run({ hearth, feed }) {
    await hearth.call("work/pause", {});
    feed.note("All goals and watches are held until /unpause. A running command finishes first.");
  },
};

export const unpause: SlashCommand<"hearth" | "session" | "feed"> = {
  about: "End /pause, and let this session's paused turn go on",
  async run({ hearth, session, feed }) {
    const { pausedSince } = await hearth.call("work/get", {});
    const { resumed, stillPaused } = await hearth.call("work/unpause", { sessionId: session.id });
    if (pausedSince !== undefined) feed.note("Goals and watches are no longer held.");
    else if (resumed.length + stillPaused.length === 0) feed.note("Nothing is paused here.");
    for (const { sessionId, reason } of stillPaused)
      feed.note(`${shortId(sessionId)} is still paused. ${reason}`, style.yellow);
  },
};
