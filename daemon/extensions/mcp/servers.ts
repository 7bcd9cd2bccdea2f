import type { Env } from "../../../protocol/environment.ts";
import type { McpServers as Entries } from "../../../protocol/settings/mcp-server.ts";
import type { McpPeer } from "../../../tools/mcp/access.ts";
import type { ProcessLedger } from "../../../tools/programs/processes.ts";
import type { Project } from "../../../tools/project.ts";
import { ToolError } from "../../../tools/tool.ts";
import { McpLinks } from "./links.ts";
import { type Errand, type Request, send } from "./request.ts";
import { type Target, targetOf } from "./target.ts";
import { Tokens } from "./tokens.ts";

export interface McpCaller {
  project: Project;
  /** The client's, with the model's keys. Only an entry of `userFile` may name those. */
  clientEnv: Env;
  userFile: string;
  env: Env;
  signal: AbortSignal;
  /** For a sub-agent, that of the main agent. */
  sessionId?: string;
}

/** Which MCP servers a caller has, and the way to them. */
export class McpServers {
  readonly tokens: Tokens;
  private readonly links: McpLinks;
  /** By session. They may hold secrets, so they are never written down. */
  private readonly lent = new Map<string, Entries>();

  constructor(ledger: ProcessLedger, tokenFile: string) {
    this.tokens = new Tokens(tokenFile);
    this.links = new McpLinks(ledger, this.tokens);
  }

  lend(sessionId: string, servers: Entries): void {
    if (Object.keys(servers).length > 0) this.lent.set(sessionId, servers);
    else this.lent.delete(sessionId);
  }

  names(project: Project, sessionId = ""): string[] {
    const lent = Object.keys(this.lent.get(sessionId) ?? {});
    return [...new Set([...project.mcpServers.map(({ name }) => name), ...lent])].sort();
  }

  find(name: string, caller: McpCaller): McpPeer {
    const errand = this.errand(name, caller);
    return {
      listTools: () =>
        send(this.links, errand, async ({ client, unsound }, options) => ({
          tools: (await client.listTools(undefined, options)).tools,
          instructions: client.getInstructions(),
          unsound: [...unsound],
        })),
      callTool: async (tool, input, ask) => {
        const notes = new Set<string>();
        const call = { ask, note: (text: string) => void notes.add(`[${text}]`) };
        const result = await send(this.links, { ...errand, call }, ({ client }, options) =>
          client.callTool({ name: tool, arguments: input }, options),
        );
        return { ...result, notes: [...notes] };
      },
    };
  }

  /** For a request that only reads. */
  read<Result>(name: string, caller: McpCaller, request: Request<Result>, mostSeconds = Infinity): Promise<Result> {
    const errand = this.errand(name, caller);
    const target = { ...errand.target, timeoutSeconds: Math.min(mostSeconds, errand.target.timeoutSeconds) };
    return send(this.links, { ...errand, target }, request);
  }

  close(): Promise<void> {
    return this.links.close();
  }

  private errand(name: string, caller: McpCaller): Errand {
    const target = this.locate(name, caller);
    const secrets = (): string[] => [
      ...target.secrets,
      ...("remote" in target ? this.tokens.secretsOf(target.remote.url) : []),
    ];
    return { name, target, secrets, cancel: caller.signal, sessionId: caller.sessionId };
  }

  locate(name: string, { project, clientEnv, userFile, env, sessionId }: McpCaller): Target {
    const scope = { root: project.root, env, sessionId };
    const lent = new Map(Object.entries(this.lent.get(sessionId ?? "") ?? {})).get(name);
    if (lent) return targetOf(name, lent, scope);
    const entry = project.mcpServers.find((server) => server.name === name);
    if (entry)
      return targetOf(name, entry, {
        ...scope,
        variables: entry.source === userFile || entry.isUsers ? clientEnv : env,
      });
    const names = this.names(project, sessionId).join(", ");
    const others = names ? `The servers are: ${names}.` : "None is in force here.";
    const why = project.whyHeldBack ?? whyUnconfirmed(project.heldBack.mcpServers) ?? "";
    const isHeldBack = project.heldBack.mcpServers.some((server) => server.name === name);
    const fact = isHeldBack ? `The MCP server ${name} is held back.` : `There is no MCP server ${name}.`;
    throw new ToolError(`${fact} ${others} ${why}`.trim());
  }
}

/** For other tools' servers, which wait even where the project has nothing to trust. */
export function whyUnconfirmed(servers: { name: string }[]): string | undefined {
  const names = servers.map(({ name }) => name).join(", ");
  return names ? `The user can review and enable ${names} with \`hearth trust\`.` : undefined;
}
