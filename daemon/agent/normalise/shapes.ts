import type { JsonObject } from "../../../protocol/content/content.ts";
import { type Call, commandCall } from "./commands.ts";
import { fromText, isObject } from "./fit.ts";

/** Claude Code's built-in agents, and their nearest here. */
const AGENTS = new Map<unknown, string>([
  ["general-purpose", "executor"],
  ["Explore", "reader"],
]);

/** Rebuilds the inputs that differ from Hearth's by more than their names. `has` tells the agent's built-in tools. */
export function reshape(call: Call, has: (tool: string) => boolean, root?: string): Call {
  const { tool, input } = call;
  switch (tool) {
    case "bash":
    case "shell":
      return commandCall(call, has, root);
    case "replace":
      // Gemini's `replace` edits one file.
      return "old_string" in input && has("edit_file") ? { tool: "edit_file", input } : call;
    case "edit_file":
      return severalEdits(input, has) ?? call;
    case "read_file":
      return { tool, input: withLineRange(input) };
    case "grep":
      return { tool, input: withContext(input) };
    case "spawn_agents":
      return "tasks" in input ? call : { tool, input: { tasks: [withAgent(input)] } };
    default:
      return call;
  }
}

/** Like `MultiEdit`, a batch applies its edits in order, and all or none. */
function severalEdits({ edits: given, ...file }: JsonObject, has: (tool: string) => boolean): Call | undefined {
  const edits = fromText(given);
  if (!Array.isArray(edits) || !edits.every(isObject)) return undefined;
  const calls = edits.map((edit) => ({ tool: "edit_file", input: { ...file, ...edit } }));
  if (calls.length <= 1 || "old_string" in file) return "old_string" in file ? undefined : calls[0];
  return has("batch") ? { tool: "batch", input: { calls } } : undefined;
}

function withLineRange(input: JsonObject): JsonObject {
  const { end_line: end, ...rest } = input;
  const [first, last] = [input.start_line ?? input.offset ?? 1, end].map(fromText);
  if (typeof first !== "number" || typeof last !== "number" || "limit" in input) return input;
  return { ...rest, limit: last - Math.max(first, 1) + 1 };
}

/** Lines on both sides hold those that were asked for on one. */
function withContext(input: JsonObject): JsonObject {
  const { "-A": after, "-B": before, "-C": around, context, ...rest } = input;
  const amounts = [after, before, around, context].filter((each) => (each ?? null) !== null).map(fromText);
  if (amounts.length === 0 || !amounts.every((each) => typeof each === "number")) return input;
  return { ...rest, context: Math.max(...amounts) };
}

function withAgent(task: JsonObject): JsonObject {
  const agent = AGENTS.get(task.subagent_type);
  return agent ? { ...task, subagent_type: agent } : task;
}
