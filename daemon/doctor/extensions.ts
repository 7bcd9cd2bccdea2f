import { messageOf } from "../../protocol/errors.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { plural } from "../../protocol/text.ts";
import type { Project } from "../../tools/project.ts";
import { commandEnv } from "../config/secrets.ts";
import { listCommands } from "../extensions/commands.ts";
import { unknownHookTools } from "../extensions/hook-tools.ts";
import type { Where } from "../extensions/markdown-files.ts";
import { targetOf } from "../extensions/mcp/target.ts";
import { findSkills } from "../extensions/skills.ts";

/** Reads what is configured, and starts no server. */
export async function surveyExtensions(
  project: Project,
  userFile: string,
  where: Where & { settings: Settings },
): Promise<string | { warning: string }> {
  const [skills, { commands, problems }] = await Promise.all([findSkills(where), listCommands(where)]);
  problems.push(...skills.problems.map(({ text }) => text), ...unknownHookTools(project), ...project.unused);
  // Loaded here, since it needs SQLite, which an earlier check must be able to find broken.
  const { unusedInstructions } = await import("./instructions.ts");
  problems.push(...skills.unused, ...(await unusedInstructions(project, where)));
  const { env, settings } = where;
  for (const server of project.mcpServers) {
    const variables = server.source === userFile || server.isUsers ? env : commandEnv(env, settings);
    try {
      targetOf(server.name, server, { root: project.root, env, variables });
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const servers = [
    ...project.mcpServers.map(({ name }) => name),
    ...project.heldBack.mcpServers.map(({ name }) => `${name} (held back)`),
  ];
  const counts = [
    plural(skills.files.length, "skill"),
    plural(commands.length, "command"),
    plural(project.hooks.length, "hook"),
    servers.length > 0 ? `MCP servers: ${servers.join(", ")}` : "no MCP server",
  ].join(", ");
  const sentences = [counts, ...problems].map((text) => text.replaceAll("\n", " ").replace(/\.?$/, "."));
  return problems.length > 0 ? { warning: sentences.join("\n") } : counts;
}
