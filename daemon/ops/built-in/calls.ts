import * as z from "zod";
import { columns, plural } from "../../../protocol/text.ts";
import { linesWithin } from "../../../tools/budget.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "./op.ts";

export const listCalls: Op = defineTool({
  name: "calls",
  args: ["limit"],
  description: "List the latest tool calls in this folder, with their caller, time and size.",
  level: "read",
  input: z.strictObject({ limit: z.int().min(1).max(1000).optional().describe("Default 30") }),
  prepare: ({ limit = 30 }, { services, folder, budget }) => ({
    summary: "calls",
    execute() {
      const rows = services.store.calls
        .latest(folder.root, limit)
        .map((call) => [
          `${new Date(call.at).toISOString().slice(0, 19)}Z`,
          call.sessionId ? `session ${call.sessionId.slice(0, 8)}` : call.caller,
          call.ok ? "ok" : "failed",
          `${call.ms} ms`,
          `${call.bytes} B`,
          call.summary,
        ]);
      if (rows.length === 0) return { text: "No call has been made in this folder yet.", outcome: "none" };
      const lines = linesWithin(columns(rows).split("\n").reverse(), budget).reverse();
      const cut = rows.length - lines.length;
      if (cut > 0) lines.unshift(`[${cut} older calls are not shown. Raise the budget for them.]`);
      return { text: lines.join("\n"), outcome: plural(rows.length, "call") };
    },
  }),
});
