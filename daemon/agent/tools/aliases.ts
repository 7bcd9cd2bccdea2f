import type { JsonObject, ToolCall } from "../../../protocol/content/content.ts";
import { fit, fromText, isObject } from "../normalise/fit.ts";
import { toolMeantBy } from "../normalise/names.ts";
import { reshape } from "../normalise/shapes.ts";
import type { AgentTool } from "./agent-tool.ts";

/** Other names for Hearth's tools, as agent definitions written for other programs use them. */
const ALIASES = new Map([
  ["str_replace", "edit_file"],
  ["list_directory", "list_dir"],
  ["search_files", "glob"],
  ["search_text", "grep"],
  ["code_search", "grep"],
  ["search", "grep"],
  ["read_subtree", "subtree"],
  ["run_terminal_command", "bash"],
  ["write_todos", "update_plan"],
  ["spawn_agent", "spawn_agents"],
]);

export function realName(name: string): string {
  return ALIASES.get(name) ?? name;
}

/** Whether a hook or a restriction that names a tool means this one. Whoever guards `bash` means every command. */
export function isMeantBy(name: string, tool: string, hasCommand: boolean): boolean {
  return name === tool || realName(name) === tool || (realName(name) === "bash" && tool === "shell" && hasCommand);
}

/**
 * The one step that normalises a model's call: names, shapes, types and harmless extras. It comes before the call is
 * prepared, so validation, rules, hooks and clients know only the tool that is meant, and it leads only to one of
 * `tools`. It never throws: what it cannot mend is left for validation to refuse. `root` is the working folder.
 */
export function realCall(call: ToolCall, tools: ReadonlyMap<string, AgentTool>, root?: string): ToolCall {
  const meant = [call.tool, realName(call.tool)].find((name) => tools.has(name));
  const name = meant ?? toolMeantBy(call.tool, [...tools.keys()]);
  if (name === undefined) return call;
  const given = fromText(call.input);
  if (!isObject(given)) return { ...call, tool: name };

  const isBuiltIn = (each: string): boolean => {
    const tool = tools.get(each);
    return tool !== undefined && !tool.fromClient && !tool.isCustom;
  };
  const named = { tool: name, input: given };
  const { tool, input } = isBuiltIn(name) ? reshape(named, isBuiltIn, root) : named;
  const fitted = Object(fit(input, tools.get(tool)?.inputSchema(), isBuiltIn(tool) ? tool : undefined));
  if (tool !== "batch" || !isBuiltIn(tool) || !Array.isArray(fitted.calls)) return { tool, input: fitted };
  const calls = fitted.calls.flatMap((step: unknown) => realSteps(step, tools, root));
  return { tool, input: { ...fitted, calls } };
}

/** A step that stands for several edits becomes those, since a batch holds no other. */
function realSteps(step: unknown, tools: ReadonlyMap<string, AgentTool>, root?: string): unknown[] {
  if (!isObject(step) || typeof step.tool !== "string") return [step];
  if (toolMeantBy(step.tool, ["batch"])) return [{ ...step, tool: "batch" }];
  const real = realCall({ tool: step.tool, input: Object(step.input ?? {}) }, tools, root);
  const steps: ToolCall[] = real.tool === "batch" ? Object(real.input).calls : [real];
  return steps.map((each) => ({ ...step, ...each }));
}

/** `spawn_agent` takes one of the tasks of `spawn_agents`. Every other name takes what its tool does. */
export function schemaAs(name: string, schema: JsonObject): JsonObject {
  return name === "spawn_agent" ? Object(schema.properties).tasks.items : schema;
}
