import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode } from "../../../protocol/errors.ts";
import { markdownOf } from "../../../protocol/events/markdown.ts";
import { typedPath } from "../../args/typed-path.ts";
import { shortId } from "../../display/format.ts";
import { homeShort } from "../../display/sessions.ts";
import type { SlashCommand } from "./command.ts";

export const save: SlashCommand<"status" | "events" | "feed"> = {
  about: "Write the conversation to a Markdown file",
  takes: "[FILE]",
  run({ status: { info }, events, feed }, argument) {
    const path = typedPath(argument || `hearth-${shortId(info.sessionId)}.md`, info.cwd);
    try {
      writeFileSync(path, markdownOf(info.title, events), { flag: "wx" });
    } catch (error) {
      if (systemCode(error) === "ENOENT") throw new Error(`There is no folder ${dirname(path)}. Make it first.`);
      throw systemCode(error) === "EEXIST" ? new Error(`${path} exists, and is left alone. Give another name.`) : error;
    }
    feed.note(`Saved to ${homeShort(path)}.`);
  },
};
