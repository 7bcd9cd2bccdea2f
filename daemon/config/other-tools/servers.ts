// The MCP servers that the user has set up in Claude Code and in Codex.

import { basename, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import type { JsonObject } from "../../../protocol/content/content.ts";
import type { Env } from "../../../protocol/environment.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { McpServers } from "../../../protocol/settings/mcp-server.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { Configured } from "../../../tools/project.ts";
import type { Checkout } from "../files/checkout.ts";
import { parseConfig } from "../files/config-file.ts";
import { objectAt, readOnce } from "./files.ts";
import { homesOf } from "./homes.ts";

export interface ServerFile {
  path: string;
  isUsers: boolean;
  /** A text says what is not used, and why. */
  servers: (Configured<"mcpServers"> | string)[];
  /** The rules that stand for tools which the file switches off. */
  denied: string[];
  /** Names that the user has switched off in this project, whatever file has them. */
  disabled: string[];
}

/** Of two servers with one name, the later holds. */
export function serverFiles({ root, project }: Checkout, env: Env): ServerFile[] {
  const { claudeState, codex } = homesOf(env);
  const users = codex && join(codex, "config.toml");
  const own = join(root, ".codex", "config.toml");
  return [
    ...(users ? fromCodex(users, true) : []),
    ...(own === users ? [] : fromCodex(own, false)),
    ...(claudeState ? fromClaude(claudeState, [project, root]) : []),
  ];
}

function fromClaude(path: string, folders: string[]): ServerFile[] {
  // The rest of this file is history and state, which need not stay in memory.
  const reading = readOnce(path, (text) => {
    const state: unknown = parseState(path, text);
    const projects = Object.entries(objectAt(state, "projects")).map(([folder, each]) => {
      const { disabledMcpServers, disabledMcpjsonServers } = Object(each);
      const disabled = [disabledMcpServers, disabledMcpjsonServers].flat().filter((name) => typeof name === "string");
      return [folder, { servers: objectAt(each, "mcpServers"), disabled }] as const;
    });
    return { servers: objectAt(state, "mcpServers"), projects: new Map(projects) };
  });
  if (!reading) return [];
  const local = folders.flatMap((folder) => reading.content?.projects.get(folder) ?? []);
  const entries: JsonObject = Object.assign({}, reading.content?.servers, ...local.map(({ servers }) => servers));
  const servers = reading.content ? checked(entries, path, true) : [`its servers. ${reading.problem}`];
  return [{ path, isUsers: true, servers, denied: [], disabled: local.flatMap(({ disabled }) => disabled) }];
}

/** The message of `JSON.parse` quotes the text, which holds keys. The slower parser names only the line. */
function parseState(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseConfig(path, text);
  }
}

function fromCodex(path: string, isUsers: boolean): ServerFile[] {
  const reading = readOnce(path, (text) => objectAt(parseToml(text), "mcp_servers"));
  if (!reading) return [];
  const file: ServerFile = {
    path,
    isUsers,
    servers: reading.content ? [] : [`its servers. ${reading.problem}`],
    denied: [],
    disabled: [],
  };
  for (const name of Object.keys(reading.content ?? {})) {
    const entry = objectAt(reading.content, name);
    if (entry.enabled === false) continue;
    const unknown = ["cwd", "enabled_tools"].find((key) => key in entry);
    if (unknown) file.servers.push(`the server ${oneLine(name, 64)}, since Hearth could not keep to its ${unknown}`);
    else file.servers.push(...checked({ [name]: asEntry(entry) }, path, isUsers));
    file.denied.push(...listOf(entry.disabled_tools).map((tool) => `mcp(${name}/${tool})`));
  }
  return [file];
}

function asEntry(entry: JsonObject): JsonObject {
  const { command, args, url, bearer_token_env_var: bearer, tool_timeout_sec: timeoutSeconds } = entry;
  const variable = (name: unknown, fallback = ":-"): string => `\${${name}${fallback}}`;
  const passed = listOf(entry.env_vars).map((name) => [name, variable(name)]);
  const fromVariables = Object.entries(objectAt(entry, "env_http_headers")).map(([header, name]) => [
    header,
    variable(name),
  ]);
  const headers = {
    ...objectAt(entry, "http_headers"),
    ...Object.fromEntries(fromVariables),
    ...(bearer !== undefined && { Authorization: `Bearer ${variable(bearer, "")}` }),
  };
  return {
    command,
    args,
    url,
    headers,
    timeoutSeconds,
    env: { ...Object.fromEntries(passed), ...objectAt(entry, "env") },
  };
}

function listOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((each) => typeof each === "string") : [];
}

/** One bad entry costs only itself. */
function checked(entries: JsonObject, source: string, isUsers: boolean): ServerFile["servers"] {
  return Object.entries(entries).flatMap(([name, entry]): ServerFile["servers"] => {
    const parsed = McpServers.safeParse({ [name]: entry });
    if (!parsed.success)
      return [`the server ${oneLine(name, 64)}, since it is wrong at ${explainIssues(parsed.error)}`];
    return Object.values(parsed.data)
      .filter(({ command = "", args }) => !(/^hearth\b/.test(basename(command)) && args[0] === "mcp"))
      .map((server) => ({ ...server, name, source, isUsers }));
  });
}
