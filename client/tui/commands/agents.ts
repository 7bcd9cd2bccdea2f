import { agentRemarks, agentsTable } from "../../display/agents.ts";
import { printableLine } from "../../display/printable.ts";
import { clip } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const agents: SlashCommand<"hearth" | "status" | "feed" | "surface"> = {
  about: "List the agents, and any fault in their files",
  async run({ hearth, status, feed, surface }) {
    const list = await hearth.call("agents/list", { cwd: status.info.cwd });
    feed.say(
      agentsTable(list)
        .split("\n")
        .map((line) => clip(line, surface.width)),
    );
    for (const remark of agentRemarks(list)) feed.note(remark);
    for (const problem of list.problems) feed.note(printableLine(problem), style.yellow);
  },
};
