import * as z from "zod";
import { columns, firstSentence, plural } from "../../../protocol/text.ts";
import { colonUsage } from "../../../tools/colon-form.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "./op.ts";

export const CLASS_OF_LEVEL = { read: "read-only", write: "writes", exec: "runs commands" } as const;

export const listOps: Op = defineTool({
  name: "ops",
  args: ["view"],
  description: "List the ops. With roster, give each one's class in place of its description.",
  level: "read",
  input: z.strictObject({ view: z.literal("roster").optional() }),
  prepare: ({ view }, { ops }) => ({
    summary: "ops",
    execute: () => ({
      text: columns(
        [...ops.values()]
          .filter(({ aliasOf }) => !aliasOf)
          .map((op) => (view ? [op.op, CLASS_OF_LEVEL[op.level]] : [colonUsage(op), firstSentence(op.description)])),
      ),
      outcome: plural([...ops.values()].filter(({ aliasOf }) => !aliasOf).length, "op"),
    }),
  }),
});
