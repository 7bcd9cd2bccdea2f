// The forge ops as two tools, which keeps requests small. The op itself validates its fields.
import * as z from "zod";
import { fieldsOf } from "../colon-form.ts";
import { defineTool, type Tool, type ToolContext, ToolError } from "../tool.ts";
import { FORGE_ACTS, FORGE_REPORTS } from "./ops.ts";
import type { ForgeHost } from "./repository/host.ts";

function folded(name: string, level: "read" | "exec", ops: Tool<ForgeHost>[], description: string): Tool<ForgeHost> {
  const tool = defineTool({
    ...{ name, level, description },
    ...(level === "exec" && { needsSuccess: true }),
    input: z.looseObject({ op: z.string() }),
    async prepare({ op, ...input }, context: ToolContext<ForgeHost>) {
      const found = ops.find((each) => each.op === op.replaceAll("_", "-"));
      if (!found) throw new ToolError(`${name} has no op ${op}. It has: ${ops.map((each) => each.op).join(", ")}.`);
      const plan = await found.prepare(input, context);
      if (plan.changes) return plan;
      // A rule may name the tool, or the op in either spelling.
      const tools = [name, found.name, found.name.replaceAll("_", "-")];
      return { ...plan, askAs: { tool: name, summary: plan.summary, ...plan.askAs, tools } };
    },
  });
  return {
    ...tool,
    inputSchema() {
      const fields = ops.flatMap((op) => Object.entries(fieldsOf(op).properties));
      const plain = fields.map(([field, { type, enum: choices, items }]) => [
        field,
        { type, enum: choices, items: items && { type: "string" } },
      ]);
      const properties = { op: { type: "string", enum: ops.map(({ op }) => op) }, ...Object.fromEntries(plain) };
      return JSON.parse(JSON.stringify({ type: "object", properties, required: ["op"] }));
    },
  };
}

export const forge = folded(
  "forge",
  "read",
  FORGE_REPORTS,
  "Read GitHub, GitLab or Gitea, in place of gh or glab. pr {number?}: checks, reviews, open threads. ci {ref? or run?}. " +
    "ci-job {id}: the failing lines. issue {number}. prs. issues {label?}. labels. api {path}: a GET. Default: this branch.",
);

export const forgeWrite = folded(
  "forge_write",
  "exec",
  FORGE_ACTS,
  "Publish there. Safe to repeat: it looks first. pr-create {title, body, base?, draft?}: push first. pr-edit. " +
    "pr-thread {thread, body?, resolve?}. issue-create {title, body}. issue-comment {number, body, pr?}. ci-rerun. " +
    "pr-merge {number}: only if the user wants it merged. Then wait with watch {pr}.",
);
