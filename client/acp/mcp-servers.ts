import type { EnvVariable, McpServer } from "@agentclientprotocol/sdk";
import type { Params } from "../sdk/index.ts";

export type Servers = Params<"session/setMcpServers">["servers"];

/** The editor's MCP servers as the daemon takes them. An editor allows any name, and the daemon does not. */
export function serversOf(given: McpServer[]): Servers {
  const servers = new Map<string, Servers[string]>();
  for (const server of given) {
    const plain = server.name.replace(/^\W|[^\w .-]/g, "_").slice(0, 60) || "_";
    servers.set(servers.has(plain) ? `${plain}-${servers.size}` : plain, entryOf(server));
  }
  return Object.fromEntries(servers);
}

function entryOf(server: McpServer): Servers[string] {
  if ("command" in server) return { command: server.command, args: server.args, env: byName(server.env) };
  if (server.type === "http") return { url: server.url, headers: byName(server.headers) };
  return { type: "sse", url: server.url, headers: byName(server.headers) };
}

function byName(pairs: EnvVariable[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
