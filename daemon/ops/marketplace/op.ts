import * as z from "zod";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "../built-in/op.ts";

export const pluginMarketplace: Op = defineTool({
  name: "plugin_marketplace",
  op: "plugin-marketplace",
  args: ["path"],
  description: "Say whether what a Claude Code marketplace pins is behind each plugin's latest release.",
  level: "read",
  input: z.strictObject({ path: z.string().min(1).optional().describe("Default .claude-plugin/marketplace.json") }),
  prepare({ path = ".claude-plugin/marketplace.json" }, context) {
    const place = context.folder.locate(path);
    return {
      summary: `plugin-marketplace ${place.shown}`,
      execute: async () => (await import("./pins.ts")).reportPins(place, context),
    };
  },
});
