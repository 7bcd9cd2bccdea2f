import { isError } from "../../../protocol/errors.ts";
import { promptSettings } from "../../args/turn-flags.ts";
import { colourDiff, noChangesLine, reviewLines } from "../../display/diff.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const diff: SlashCommand<"hearth" | "session" | "feed" | "surface" | "options"> = {
  about: "Review this session's changes: keep, revert or comment on each hunk",
  async run({ hearth, session, feed, surface, options }) {
    const sessionId = session.id;
    const review = await hearth.call("review/get", { sessionId }).catch((error) => {
      // An older daemon serves on while it is busy, and has only the plain diff.
      if (!isError(error, "MethodNotFound")) throw error;
    });
    if (!review) {
      const { diff: text } = await hearth.call("session/diff", { sessionId });
      return text ? feed.say(colourDiff(text, style)) : feed.note("This session has changed no file.");
    }
    if (review.files.length > 0 && surface.lend) {
      const { runReview } = await import("../review/scene.ts");
      const exit = await surface.lend(() =>
        runReview(hearth, sessionId, { review, settings: promptSettings(options) }),
      );
      if (exit === "land") await hearth.call("worktree/land", { sessionId });
      return;
    }
    if (review.files.length > 0) feed.say(reviewLines(review, { style }));
    else feed.note(noChangesLine(review));
    for (const note of review.notes) feed.note(note, style.yellow);
  },
};
