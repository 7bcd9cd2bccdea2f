import * as z from "zod";
import { messageOf } from "../../../protocol/errors.ts";
import { linesWithin } from "../../../tools/budget.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import type { Op } from "./op.ts";

export const claudeLog: Op = defineTool({
  name: "claude_log",
  op: "claude-log",
  args: ["session", "tail"],
  description: "List this project's Claude Code sessions, or summarise or tail one.",
  level: "read",
  input: z.strictObject({
    session: z.string().min(1).optional().describe("The start of an id, or `last`"),
    tail: z.int().min(1).max(500).optional().describe("Show this many of its last steps, not a summary"),
  }),
  prepare: ({ tail, session = tail ? "last" : undefined }, { services, use, folder, signal, budget }) => ({
    summary: `claude-log ${session ?? ""}`.trim(),
    async execute() {
      const worker = new (await import("../../interchange/log-worker.ts")).LogWorker(signal);
      const { HOME, CLAUDE_CONFIG_DIR } = use.caller.env;
      if (!HOME && !CLAUDE_CONFIG_DIR) throw new ToolError("Set HOME or CLAUDE_CONFIG_DIR, to say where the logs are.");
      const where = { cwd: folder.root, env: use.caller.env, home: services.config.home };
      const lines = await worker
        .run("claudeLog", { ...where, denyPaths: use.settings.denyPaths, session, tail })
        .catch((error: unknown) => Promise.reject(new ToolError(messageOf(error))))
        .finally(() => worker.stop());
      const shown = tail ? linesWithin(lines.toReversed(), budget).reverse() : linesWithin(lines, budget);
      if (shown.length < lines.length)
        shown.push(`[${lines.length - shown.length} lines were cut. Raise the budget for them.]`);
      return { text: shown.join("\n") };
    },
  }),
});
