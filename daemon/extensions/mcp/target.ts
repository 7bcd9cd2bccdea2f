import { type Env, minimalEnv } from "../../../protocol/environment.ts";
import type { McpServer } from "../../../protocol/settings/mcp-server.ts";
import { ToolError } from "../../../tools/tool.ts";
import type { Startup } from "../../processes/pool.ts";

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
const NETWORK_VARIABLE = /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS)$/i;
const SHORTEST_SECRET = 8;

export interface Remote {
  url: string;
  headers: Record<string, string>;
  /** With none, `sse` is tried if the server does not know streamable HTTP. */
  type?: string;
  /** Its proxy and certificates. */
  env: Env;
}

/** A server ready to be reached. Callers whose `startup` or `remote` are equal share it. */
export type Target = { timeoutSeconds: number; secrets: string[] } & ({ startup: Startup } | { remote: Remote });

export interface Scope {
  root: string;
  env: Env;
  /** What `${NAME}` stands for. Without them, the entry is taken as it is. */
  variables?: Env;
  sessionId?: string;
}

export function targetOf(name: string, server: McpServer, { root, env, variables, sessionId }: Scope): Target {
  const refuse = (why: string): never => {
    throw new ToolError(`The MCP server ${name} cannot be used: ${why}.`);
  };
  const used: string[] = [];
  const expand = (text: string): string =>
    text.replace(VARIABLE, (whole: string, variable: string, fallback: string | undefined) => {
      if (!variables) return whole;
      const value = variables[variable] || (fallback ?? variables[variable]);
      used.push(value ?? refuse(`it needs the variable ${variable}, which is unset here or is a model's key`));
      return value ?? "";
    });
  const expandAll = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, expand(value)]));
  const common = (given: Record<string, string>) => ({
    timeoutSeconds: server.timeoutSeconds,
    secrets: [...Object.values(given), ...used].filter(({ length }) => length >= SHORTEST_SECRET),
  });

  const network = Object.fromEntries(Object.entries(env).filter(([key]) => NETWORK_VARIABLE.test(key)));
  const owner = server.shared ? {} : { HEARTH_SESSION: sessionId ?? "" };
  if (server.command === undefined) {
    const [url, headers] = [expand(server.url ?? ""), expandAll(server.headers)];
    if (!/^https?:/i.test(url) || !URL.canParse(url)) refuse("its url is no http or https address");
    return { remote: { url, headers, type: server.type, env: { ...network, ...owner } }, ...common(headers) };
  }
  const own = expandAll(server.env);
  // No two terminals have the same environment, so a server that got all of it could not be shared.
  const startup: Startup = {
    program: expand(server.command),
    args: server.args.map(expand),
    cwd: root,
    env: { ...minimalEnv(env), ...network, ...own, ...owner },
  };
  return { startup, ...common(own) };
}
