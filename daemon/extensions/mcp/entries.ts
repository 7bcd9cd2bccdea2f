import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { HearthError } from "../../../protocol/errors.ts";
import { McpServer } from "../../../protocol/settings/mcp-server.ts";
import type { Project } from "../../../tools/project.ts";
import { readConfigFile, writeConfigValue } from "../../config/files/config-file.ts";
import { PROJECT_FILE } from "../../config/files/project.ts";
import { MCP_FILE } from "../../config/mcp-file.ts";

type Scope = "user" | "project";
type File = { path: string; scope: Scope };

const { command: _command, ...DEFAULTS } = McpServer.parse({ command: "any" });

export function addEntry(project: Project, userFile: string, name: string, scope: Scope, server: McpServer): File {
  const [taken] = holdersOf(name, project, userFile, scope);
  if (taken) throw new HearthError("Conflict", `${taken.path} has a server ${name} already. Remove that one first.`);
  const given = Object.entries(server).filter(([key, value]) => !isDeepStrictEqual(value, Object(DEFAULTS)[key]));
  return put(
    { path: scope === "user" ? userFile : join(project.root, MCP_FILE), scope },
    name,
    Object.fromEntries(given),
  );
}

export function removeEntry(project: Project, userFile: string, name: string, scope: Scope | undefined): File {
  const holders = holdersOf(name, project, userFile, scope);
  const [first] = holders;
  if (!first) {
    const elsewhere = [...project.mcpServers, ...project.heldBack.mcpServers].find((server) => server.name === name);
    const where = elsewhere ? ` One is in ${elsewhere.source}.` : " `hearth mcp list` shows the servers.";
    throw new HearthError("NotFound", `Hearth has no ${scope ? `${scope} ` : ""}entry ${name} to remove.${where}`);
  }
  if (holders.some((holder) => holder.scope !== first.scope))
    throw new HearthError("Ambiguous", `Both you and the project have a server ${name}. Give --scope user or project.`);
  for (const holder of holders) put(holder, name, undefined);
  return first;
}

function holdersOf(name: string, { root }: Project, userFile: string, scope: Scope | undefined): File[] {
  const files: File[] = [
    { path: userFile, scope: "user" },
    ...[MCP_FILE, PROJECT_FILE].map((file): File => ({ path: join(root, file), scope: "project" })),
  ];
  return files.filter(
    (file) => (!scope || file.scope === scope) && Object.hasOwn(Object(readConfigFile(file.path).mcpServers), name),
  );
}

/** A project's file is for the whole team, so it keeps its mode. */
function put(file: File, name: string, entry: object | undefined): File {
  const mode = statSync(file.path, { throwIfNoEntry: false })?.mode ?? 0o644;
  writeConfigValue(file.path, ["mcpServers", name], entry);
  if (file.scope === "project") chmodSync(file.path, mode);
  return file;
}
