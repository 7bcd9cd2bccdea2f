// Claude Code's sub-agents as Hearth's. What has no exact counterpart gives the agent less, never more.
import { messageOf } from "../../../protocol/errors.ts";
import type { AgentFiles } from "../../config/agent-files.ts";
import { itemsOf, splitFrontMatter } from "../../config/front-matter.ts";
import type { Found } from "./found.ts";

const TOOLS = new Map([
  ["Read", ["read_file"]],
  ["Grep", ["grep"]],
  ["Glob", ["glob", "list_dir"]],
  ["LS", ["list_dir"]],
  ["Edit", ["edit_file"]],
  ["MultiEdit", ["edit_file"]],
  ["Write", ["write_file"]],
  ["Bash", ["bash"]],
  ["WebFetch", ["read_docs"]],
  ["WebSearch", ["web_search"]],
  ["TodoWrite", ["update_plan"]],
  ["AskUserQuestion", ["ask_user"]],
  ["Agent", ["spawn_agents"]],
  ["Task", ["spawn_agents"]],
]);
/** What an agent has that lists no tools. */
const USUAL_TOOLS = [
  ...["read_file", "list_dir", "glob", "grep", "edit_file", "write_file", "bash"],
  ...["read_docs", "web_search", "mcp", "update_plan"],
];
const ACTING_TOOLS = ["edit_file", "write_file", "bash", "mcp", "spawn_agents"];
const MODELS = new Map([
  ["opus", "claude-opus-5-6"],
  ["sonnet", "claude-sonnet-5-6"],
  ["haiku", "claude-haiku-5-5"],
]);
/** `color` only tints Claude Code's screen. */
const KNOWN_FIELDS = ["name", "description", "tools", "disallowedTools", "model", "color"];
const WHY_UNUSED = new Map([
  ["permissionMode", "an agent works in the session's mode"],
  ["hooks", "an agent's file runs nothing"],
  ["mcpServers", "an agent's file starts no server"],
]);

type Fields = Record<string, unknown>;

/** `sessionModel` settles what an alias such as `sonnet` means. */
export async function claudeAgents({ markdown }: AgentFiles, sessionModel: string): Promise<Found[]> {
  const found: Found[] = [];
  for (const [path, saved] of Object.entries(markdown)) {
    try {
      const { fields: written, body } = await splitFrontMatter(saved, "text");
      const fields: Fields = Object(written);
      if (!fields.name && !fields.description) {
        if (!/(^|\/)readme\.md$/i.test(path)) throw new Error("its front matter has no name or description");
        continue;
      }
      const unused = Object.keys(fields)
        .filter((field) => !KNOWN_FIELDS.includes(field) && !(field === "permissionMode" && isPlanning(fields)))
        .map((field) => `${field} is not used: ${WHY_UNUSED.get(field) ?? "Hearth's agents have no such field"}`);
      const name = String(fields.name || path.replace(/^.*\/|\.md$/g, ""));
      const value = {
        id: name.normalize("NFD").replace(/\p{M}/gu, "").replace(/\s+/g, "-"),
        name,
        description: fields.description,
        systemPrompt: body,
        toolNames: toolsOf(fields, unused),
        canBeSpawned: true,
        ...modelOf(String(fields.model || "inherit"), sessionModel, unused),
      };
      found.push({ path, value, unused });
    } catch (error) {
      found.push({ path, problem: messageOf(error) });
    }
  }
  return found;
}

function isPlanning({ permissionMode }: Fields): boolean {
  return permissionMode === "plan";
}

function toolsOf(fields: Fields, unused: string[]): string[] {
  const namesIn = (field: unknown): string[] =>
    itemsOf(field).flatMap((item) => item.match(/[^\s(]+(?:\([^)]*\))?/g) ?? []);
  const listed = (fields.tools ? namesIn(fields.tools) : ["*"]).flatMap((name) => {
    const tools = name === "*" ? USUAL_TOOLS : TOOLS.get(name.replace(/\(\*\)$/, ""));
    const isPart = name.includes("(") || name.startsWith("mcp__");
    if (!tools)
      unused.push(
        `${name} is left out of its tools: ${isPart ? "an agent has all of a tool or none" : "Hearth has no such tool"}`,
      );
    return tools ?? [];
  });
  const barred = namesIn(fields.disallowedTools).flatMap((name) => {
    const tools = name.startsWith("mcp__") ? ["mcp"] : TOOLS.get(name.replace(/\(.*/, ""));
    if (!tools) unused.push(`${name} in disallowedTools bars nothing: Hearth has no such tool`);
    else if (!TOOLS.has(name))
      unused.push(`${name} bars all of ${tools.join(", ")}: an agent has all of a tool or none`);
    return tools ?? [];
  });
  if (isPlanning(fields)) barred.push(...ACTING_TOOLS);
  return [...new Set(listed)].filter((name) => !barred.includes(name));
}

function modelOf(written: string, sessionModel: string, unused: string[]): { model?: string } {
  const alias = written.toLowerCase().replace(/\[1m\]$/, "");
  if (alias === "inherit" || sessionModel.includes(`claude-${alias}-`)) return {};
  const model = MODELS.get(alias) ?? alias;
  // Each cloud and gateway has names of its own for Claude.
  if (model.startsWith("claude-") && sessionModel.startsWith("claude-")) return { model };
  unused.push(`model ${written} is not used: the provider may not know it by that name. agentModels can name one`);
  return {};
}
