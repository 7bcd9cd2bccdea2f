import type { JsonObject, ToolCall } from "../../../protocol/content/content.ts";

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

/** An alias is gone before the call is prepared, so rules, hooks and clients know only the tool itself. */
export function realCall(call: ToolCall, tools: ReadonlyMap<string, unknown>): ToolCall {
  const tool = realName(call.tool);
  if (tools.has(call.tool) || !tools.has(tool)) return call;
  return { tool, input: call.tool === "spawn_agent" ? { tasks: [call.input] } : call.input };
}

/** `spawn_agent` takes one of the tasks of `spawn_agents`. Every other name takes what its tool does. */
export function schemaAs(name: string, schema: JsonObject): JsonObject {
  return name === "spawn_agent" ? Object(schema.properties).tasks.items : schema;
}
