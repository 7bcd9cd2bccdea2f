import * as z from "zod";
import { columns } from "../../../protocol/text.ts";
import { colonUsage, fieldsOf } from "../../../tools/colon-form.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import { CLASS_OF_LEVEL } from "./list-ops.ts";
import { findOp, type Op } from "./op.ts";

export const help: Op = defineTool({
  name: "help",
  args: ["op"],
  description: "Explain one op and its input.",
  level: "read",
  input: z.strictObject({ op: z.string().min(1) }),
  prepare({ op: name }, { ops }) {
    const op = findOp(ops, name);
    if (!op) throw new ToolError(`There is no op ${name}. The op ops lists them.`);
    const { properties, required } = fieldsOf(op);
    const fields = Object.entries(properties).map(([field, { type = "", description = "" }]) => [
      `  ${field}${required.includes(field) ? "" : "?"}`,
      String(type),
      description,
    ]);
    const text = [
      `${colonUsage(op)} (${CLASS_OF_LEVEL[op.level]})`,
      op.description,
      fields.length > 0 && `As JSON, for ${op.op}:@FILE or the tool ${op.name}:\n${columns(fields)}`,
    ];
    return { summary: `help ${name}`, execute: () => ({ text: text.filter(Boolean).join("\n"), outcome: "" }) };
  },
});
