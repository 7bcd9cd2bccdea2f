import type { Project } from "../../tools/project.ts";
import { type Briefing, briefing } from "../agent/prompt/briefing.ts";
import type { Where } from "./markdown-files.ts";
import type { McpServers } from "./mcp/servers.ts";
import { skillsBriefing } from "./skills.ts";

/** What an agent with these tools can use. No server is started for it, so none can hold up a prompt. */
export async function extensionBriefings(
  mcpServers: McpServers,
  where: Where & { project: Project; sessionId: string },
  tools: ReadonlyMap<string, unknown>,
): Promise<Briefing[]> {
  const servers = tools.has("mcp") ? mcpServers.names(where.project, where.sessionId) : [];
  return [
    briefing("MCP servers", servers.length > 0 ? `The mcp tool reaches: ${servers.join(", ")}` : ""),
    tools.has("read_file") ? await skillsBriefing(where) : briefing("skills", ""),
  ];
}
