import * as z from "zod";
import { describeTrigger } from "../../../protocol/content/trigger-text.ts";
import { WatchOrder } from "../../../protocol/content/watch.ts";
import { oneLine } from "../../../protocol/text.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

export const watch: AgentTool = defineTool({
  name: "watch",
  description:
    "Be prompted with `text` later, in place of polling; then end your turn. Give one of seconds, cron, file, " +
    "job (on its end, or when it `prints` a text), pr (its checks and reviews), ci (a branch's checks). Or `remove` a watch by id.",
  level: "exec",
  input: z.strictObject({
    text: z.string().optional(),
    seconds: z.number().optional(),
    cron: z.string().optional(),
    file: z.string().optional(),
    job: z.int().optional(),
    prints: z.string().optional(),
    pr: z.int().optional(),
    ci: z.string().optional(),
    remove: z.string().optional(),
  }),
  prepare({ text, remove, ...on }, { watches, folder }) {
    if (remove) {
      const execute = async () => ({
        text: `Removed the watch for ${describeTrigger((await watches.remove(remove)).on)}.`,
      });
      return { summary: `remove watch ${oneLine(remove, 16)}`, level: "read", execute };
    }
    const order = WatchOrder.safeParse({ text, on: on.pr === undefined ? on : { ...on, green: true } }).data;
    if (!order)
      throw new ToolError(
        "Give `text`, and exactly one of seconds, cron, file, job, pr and ci. Or give `remove` alone.",
      );
    if ("file" in order.on) folder.locate(order.on.file);
    const what = "seconds" in order.on ? `${order.on.seconds} s` : describeTrigger(order.on);
    return {
      summary: `watch for ${what}: ${oneLine(order.text, 200)}`,
      async execute() {
        const id = (await watches.add(order)).watchId.slice(0, 8);
        return { text: `Watch ${id} waits for ${what}. It prompts you after this turn.`, outcome: `watch ${id}` };
      },
    };
  },
});
