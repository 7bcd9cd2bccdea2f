import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import type { Env } from "../../../protocol/environment.ts";
import { messageOf } from "../../../protocol/errors.ts";
import type { McpServers as Entries } from "../../../protocol/settings/mcp-server.ts";
import { head } from "../../../protocol/text.ts";
import type { McpPeer } from "../../../tools/mcp/access.ts";
import type { ProcessLedger } from "../../../tools/programs/processes.ts";
import type { Project } from "../../../tools/project.ts";
import { ToolError } from "../../../tools/tool.ts";
import type { Link } from "./connect.ts";
import { McpLinks } from "./links.ts";
import { type Target, targetOf } from "./target.ts";

const PING_MS = 3000;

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
  private readonly links: McpLinks;
  /** By session. They may hold secrets, so they are never written down. */
  private readonly lent = new Map<string, Entries>();

  constructor(ledger: ProcessLedger) {
    this.links = new McpLinks(ledger);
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
    const target = this.locate(name, caller);
    return {
      listTools: () =>
        this.ask(name, target, caller.signal, async (client, options) => ({
          tools: (await client.listTools(undefined, options)).tools,
          instructions: client.getInstructions(),
        })),
      callTool: (tool, input) =>
        this.ask(name, target, caller.signal, (client, options) =>
          client.callTool({ name: tool, arguments: input }, options),
        ),
    };
  }

  close(): Promise<void> {
    return this.links.close();
  }

  private locate(name: string, { project, clientEnv, userFile, env, sessionId }: McpCaller): Target {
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
    throw new ToolError(`There is no MCP server ${name}. ${others} ${project.whyHeldBack ?? ""}`.trim());
  }

  private async ask<Result>(
    name: string,
    target: Target,
    cancel: AbortSignal,
    request: (client: Client, options: RequestOptions) => Promise<Result>,
  ): Promise<Result> {
    const stopper = new AbortController();
    const { signal } = stopper;
    const timeout = target.timeoutSeconds * 1000;
    const onCancel = (): void => stopper.abort(new Error("the call was cancelled"));
    const late = new Error(`it gave no answer in ${target.timeoutSeconds} s (its timeoutSeconds)`);
    const timer = setTimeout(() => stopper.abort(late), timeout);
    // A server that is still starting may be awaited by others, so only this caller's wait ends.
    const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    cancel.addEventListener("abort", onCancel);
    if (cancel.aborted) onCancel();
    const deadline = Date.now() + timeout;
    let sentOn: Link | undefined;
    try {
      const answered = this.links.use(target, signal, async (link) => {
        signal.throwIfAborted();
        sentOn = link;
        // The SDK's own timer must not fire before ours.
        return request(link.client, { signal, timeout: timeout + PING_MS });
      });
      return await Promise.race([stopped, answered]);
    } catch (error) {
      // A server that does one thing at a time may finish a cancelled call first, so it keeps the time that the call had.
      const checked = signal.aborted && sentOn?.endIfStuck(Math.max(0, deadline - Date.now()) + PING_MS);
      if (error === late) await checked;
      const fault = error === late && sentOn?.fault();
      const { status } = Object(error);
      const message = `${status ? `HTTP ${status}. ` : ""}${messageOf(error)}${fault ? `; ${fault}` : ""}`;
      const why = target.secrets.reduce((text, secret) => text.replaceAll(secret, "…"), message);
      const outcome = sentOn ? "Check what the call did before repeating it." : "The call was not sent.";
      throw new ToolError(`The MCP server ${name} failed: ${head(why, 2000)}\n${outcome}`);
    } finally {
      clearTimeout(timer);
      cancel.removeEventListener("abort", onCancel);
    }
  }
}
