import { usageTable } from "../../display/cost.ts";
import type { SlashCommand } from "./command.ts";

export const cost: SlashCommand<"hearth" | "session" | "feed"> = {
  about: "Show what this session has cost, and what the cache saved",
  async run({ hearth, session, feed }) {
    const report = await hearth.call("usage/report", { sessionId: session.id, by: "model" });
    if (report.total.requests === 0) feed.note("No requests yet.");
    else feed.say(usageTable("model", report).split("\n"));
  },
};
