import { serverLines } from "../../args/mcp-listing.ts";
import { wrap } from "../text/lines.ts";
import type { SlashCommand } from "./command.ts";

export const mcp: SlashCommand<"hearth" | "status" | "feed" | "surface"> = {
  about: "Check the MCP servers, or list what one offers",
  takes: "[NAME]",
  async run({ hearth, status, feed, surface }, name) {
    const survey = await hearth.call("mcp/list", { cwd: status.info.cwd, name: name || undefined });
    const lines = serverLines(survey, name !== "");
    feed.say(lines.flatMap((line) => wrap(line.trimStart(), surface.width, /^ */.exec(line)?.[0])));
  },
};
