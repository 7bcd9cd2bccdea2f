import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../../protocol/content/content.ts";
import { singleQuoted } from "../../protocol/text.ts";
import { WORKSPACE_TOOLS } from "../builtin/tools.ts";
import { type Described, inputFromColons } from "../colon-form.ts";

export interface Advised {
  tool: Described;
  input: JsonObject;
}

/** Tells the blocked agent what to call. `folder` is given where its shell stands somewhere else. */
export function advice(calls: Advised[], folder: string | undefined): string {
  const write = calls.find(({ tool }) => tool.level !== "read");
  // A write's text can be long, and the agent has it already.
  if (write) {
    const { path, ...rest } = write.input;
    const fields = `"path": ${JSON.stringify(path)} and the same ${Object.keys(rest).join(", ")}`;
    return `Use the hearth MCP tool batch, with a call of ${write.tool.name} whose input has ${fields}.`;
  }
  // An op that another tool stands for, such as git_status, is reached over MCP only inside batch.
  const [only] =
    calls.length === 1 ? calls.filter(({ tool }) => WORKSPACE_TOOLS.some(({ name }) => name === tool.name)) : [];
  const mcpInput = only?.input ?? { calls: calls.map(({ tool, input }) => ({ tool: tool.name, input })) };
  return [
    `Use the hearth MCP tool ${only?.tool.name ?? "batch"} with ${JSON.stringify(mcpInput)}`,
    `Or in the shell: ${shellForm(calls, folder)}`,
  ].join("\n");
}

function shellForm(calls: Advised[], folder: string | undefined): string {
  const batch = folder ? `hearth batch ${singleQuoted(`cwd:${folder}`)}` : "hearth batch";
  const ops = calls.map(colonForm);
  if (ops.every((op) => op !== undefined)) return [batch, ...ops.map(singleQuoted)].join(" ");
  return calls
    .map(({ tool, input }) => `printf %s ${singleQuoted(JSON.stringify(input))} | ${batch} ${tool.op}:@-`)
    .join("; ");
}

/** The call in the colon form, if that form reads back as the same input. */
function colonForm({ tool, input }: Advised): string | undefined {
  const args = tool.args
    .map((arg) => input[arg.replace("...", "")] ?? "")
    .join(":")
    .replace(/:+$/, "");
  try {
    if (args.startsWith("@") || !isDeepStrictEqual(inputFromColons(tool, args || undefined), input)) return undefined;
    return args ? `${tool.op}:${args}` : tool.op;
  } catch {
    return undefined;
  }
}
