import { resolve } from "node:path";
import type { ToolCall, ToolCallContent, ToolCallLocation, ToolKind } from "@agentclientprotocol/sdk";
import { parsePatch, type StructuredPatch } from "diff";
import type { ToolCallBlock } from "../../protocol/content/content.ts";
import { codeBlock } from "../../protocol/text.ts";

const TOOLS_OF_KIND: [ToolKind, string[]][] = [
  ["read", ["read_file", "list_dir", "map", "head", "tail", "tree", "subtree"]],
  ["search", ["grep", "glob", "recall", "web_search"]],
  ["edit", ["edit_file", "write_file", "apply_patch", "append", "replace", "replace_lines"]],
  ["execute", ["bash", "shell"]],
  ["fetch", ["read_docs"]],
  ["think", ["update_plan", "spawn_agents"]],
];

export function kindOf(tool: string): ToolKind {
  return TOOLS_OF_KIND.find(([, tools]) => tools.includes(tool))?.[0] ?? "other";
}

export function announce({ id, name, input }: ToolCallBlock, cwd: string): ToolCall {
  const line =
    typeof input.offset === "number" && Number.isInteger(input.offset) && input.offset > 0 ? input.offset : undefined;
  const locations = typeof input.path === "string" ? [{ path: resolve(cwd, input.path), line }] : [];
  return { toolCallId: id, title: name, kind: kindOf(name), status: "pending", rawInput: input, locations };
}

/** Editors render text as Markdown; inside a fence that it cannot close, it stays text. */
export function fenced(text: string, language = ""): string {
  return codeBlock(text.replace(/\n$/, ""), language);
}

export function verbatim(text: string, language?: string): ToolCallContent {
  return { type: "content", content: { type: "text", text: fenced(text, language) } };
}

/** Each hunk as old and new text. They come from the diff that an approval is bound to, and never from the disk. */
export function showDiff(diff: string, cwd: string): { content: ToolCallContent[]; locations: ToolCallLocation[] } {
  const content: ToolCallContent[] = [];
  const locations: ToolCallLocation[] = [];
  for (const { oldFileName = "", newFileName = "", hunks } of filesOf(diff)) {
    const name = newFileName === "/dev/null" ? oldFileName : newFileName;
    const path = resolve(cwd, name.replace(/^[ab]\//, ""));
    for (const { lines, newStart } of hunks) {
      const oldText = oldFileName === "/dev/null" ? null : sideOf(lines, "-");
      content.push({ type: "diff", path, oldText, newText: sideOf(lines, "+") });
      locations.push({ path, line: newStart });
    }
  }
  // Old and new text cannot say that a file is deleted, binary or executable, or that the diff was cut.
  if (content.length === 0 || /^(\\ (?!No newline)|\+\+\+ \/dev\/null$)/m.test(diff))
    content.push(verbatim(diff, "diff"));
  return { content, locations };
}

function filesOf(diff: string): StructuredPatch[] {
  try {
    return parsePatch(diff);
  } catch {
    return [];
  }
}

function sideOf(lines: string[], sign: "+" | "-"): string {
  return lines
    .map((line, index) => {
      if (line[0] !== sign && line[0] !== " ") return "";
      return line.slice(1) + (lines[index + 1]?.startsWith("\\ No newline") ? "" : "\n");
    })
    .join("");
}
