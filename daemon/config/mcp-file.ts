import { isError } from "../../protocol/errors.ts";
import { ProjectCommands } from "../../tools/project.ts";
import { commandsIn } from "./commands.ts";
import { readConfigFile } from "./files/config-file.ts";

export const MCP_FILE = ".mcp.json";

/** The file may be there for another program, so a fault in it costs only its servers. */
export function readMcpFile(path: string): { content: ProjectCommands; problem?: string } {
  try {
    return { content: commandsIn(path, { mcpServers: readConfigFile(path).mcpServers }) };
  } catch (error) {
    if (!isError(error, "BadConfig")) throw error;
    return { content: ProjectCommands.parse({}), problem: error.message };
  }
}
