// A call of Hearth's as the calls of Claude Code's tools that would do the same, for hooks that were written for those.
import type { JsonObject, ToolCall } from "../../../protocol/content/content.ts";
import type { FileChange } from "../../../tools/file-change.ts";
import type { Folder } from "../../../tools/folder.ts";
import { quote } from "../../../tools/system-shell.ts";
import { decodeText } from "../../../tools/text/encoding.ts";

export interface View {
  /** The first is given to the hook. A matcher may use any. */
  names: string[];
  input: JsonObject;
}

/** Their input says which file they change and how. What any other tool writes shows only in its plan. */
const PLAIN_WRITERS = ["edit_file", "write_file"];
const READERS = ["read_file", "head", "tail", "map", "subtree"];
const RENAMED: Record<string, string> = {
  web_search: "WebSearch",
  update_plan: "TodoWrite",
  ask_user: "AskUserQuestion",
};

export function viewsOfCall({ tool, input: given }: ToolCall, folder: Folder): View[] {
  const input: JsonObject = Object(given);
  const { path: named, ...rest } = input;
  const path = absolute(typeof named === "string" ? named : ".", folder);
  const as = (name: string, fields: JsonObject, ...others: string[]): View[] => [
    { names: [name, ...others], input: fields },
  ];
  const git = (...words: unknown[]): View[] =>
    as("Bash", { command: ["git", ...words.filter(Boolean).map((word) => quote(String(word)))].join(" ") });
  if (READERS.includes(tool)) return as("Read", { ...rest, file_path: path });
  switch (tool) {
    case "batch":
      return [];
    case "bash":
    case "shell":
      return typeof input.command === "string"
        ? as("Bash", { command: input.command, timeout: input.timeout_ms, run_in_background: input.background })
        : as(tool, input);
    case "git_commit":
      return git("commit", "-m", input.message);
    case "git_push":
      return git("push", input.remote);
    case "edit_file":
      return as("Edit", { ...rest, file_path: path }, "MultiEdit");
    case "write_file":
      return as("Write", { ...rest, file_path: path });
    case "grep":
      return as("Grep", { ...rest, path });
    case "glob":
      return as("Glob", { ...rest, path });
    case "list_dir":
    case "tree":
      return as("LS", { path });
    case "read_docs":
      return as("WebFetch", { url: input.source });
    case "mcp":
      return input.tool ? as(`mcp__${input.server}__${input.tool}`, Object(input.arguments ?? {})) : [];
    case "spawn_agents":
      return [input.tasks]
        .flat()
        .flatMap((task) => as("Agent", { subagent_type: Object(task).agent, prompt: Object(task).prompt }, "Task"));
    default:
      return as(Object.hasOwn(RENAMED, tool) ? String(RENAMED[tool]) : tool, input);
  }
}

/** One for each file of a patch, a rename or the like. */
export function viewsOfChanges({ tool }: ToolCall, changes: FileChange[]): View[] {
  return (PLAIN_WRITERS.includes(tool) ? [] : changes).map(({ place, before, after }) => {
    const [file_path, text] = [place.real, after ? decodeText(after) : ""];
    if (!before) return { names: ["Write"], input: { file_path, content: text } };
    return { names: ["Edit", "MultiEdit"], input: { file_path, old_string: decodeText(before), new_string: text } };
  });
}

/** Whether a hook's changed input can be turned back into this call's. */
export function canRewrite({ tool }: ToolCall): boolean {
  return ["bash", "shell", "read_file", "grep", "glob", "mcp", ...PLAIN_WRITERS].includes(tool);
}

export function rewritten({ tool, input }: ToolCall, updated: JsonObject): ToolCall {
  const given: JsonObject = Object(input);
  if (tool === "mcp") return { tool, input: { ...given, arguments: updated } };
  const { file_path: path, ...fields } = updated;
  const known = Object.entries({ path, ...fields }).filter(
    ([field, value]) => value !== undefined && (field in given || field === "path"),
  );
  return { tool, input: { ...given, ...Object.fromEntries(known) } };
}

/** A path that the tool will refuse is passed on as it is. */
function absolute(path: string, folder: Folder): string {
  try {
    const { named, real } = folder.locate(path);
    return named ?? real;
  } catch {
    return path;
  }
}
