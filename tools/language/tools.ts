import * as z from "zod";
import { defineTool, type Plan, type Tool, type ToolContext } from "../tool.ts";
import type { LanguageHost } from "./host.ts";

const Op = z.enum(["diag", "hover", "resolve", "refs", "workspace"]);
type Op = z.infer<typeof Op>;
const text = z
  .string()
  .min(1)
  .regex(/^[^\r\n\0]*$/, "it must be one line");
const FORMS = "NAME, PATH:NAME, PATH:LINE:NAME or PATH:LINE:COLUMN";

async function plan(op: Op, target: string, context: ToolContext<LanguageHost>): Promise<Plan> {
  const questions = await import("./questions.ts");
  return { summary: `${op} ${target}`, execute: questions[op](target, context) };
}

/** The five reads as one tool, which keeps the model's requests small. */
export const code = defineTool({
  name: "code",
  args: ["op", "target..."],
  description:
    "Ask a language server. diag: errors in a file or folder; after it, edits report new errors. " +
    "workspace: symbols whose name holds target. " +
    `hover (type, docs), resolve (definition), refs: target is ${FORMS}.`,
  level: "read",
  input: z.strictObject({ op: Op, target: z.string().min(1) }),
  prepare: ({ op, target }, context: ToolContext<LanguageHost>) => plan(op, target, context),
});

export const rename = defineTool({
  name: "rename",
  args: ["target...", "to"],
  partOf: "edit_file",
  description: `Rename a symbol in all files; target as for code. It is ${FORMS}.`,
  level: "write",
  input: z.strictObject({
    target: text,
    to: z.string().refine((name) => /^[#']?[\p{ID_Start}_$][\p{ID_Continue}$-]*$/u.test(name), "it must be one name"),
  }),
  prepare: async ({ target, to }, context: ToolContext<LanguageHost>) =>
    (await import("./rename.ts")).planRename(target, to, context),
});

function asOp(op: Op, field: string, description: string): Tool<LanguageHost> {
  return defineTool({
    name: op,
    args: [`${field}...`],
    description,
    level: "read",
    input: z.strictObject({ [field]: text }),
    prepare: (input, context: ToolContext<LanguageHost>) => plan(op, String(input[field]), context),
  });
}

/** The same reads under their own names, for callers with no model. */
export const CODE_OPS: Tool<LanguageHost>[] = [
  asOp("diag", "path", "List a language server's errors and warnings for a file or folder."),
  asOp("hover", "target", `Show a symbol's type and documentation. The target is ${FORMS}.`),
  asOp("resolve", "target", `Find where a symbol is defined. The target is ${FORMS}.`),
  asOp("refs", "target", `Find where a symbol is used. The target is ${FORMS}.`),
  asOp("workspace", "query", "Search the project's symbols by a part of their name."),
];
