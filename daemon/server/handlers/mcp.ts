import { HearthError } from "../../../protocol/errors.ts";
import { ToolError } from "../../../tools/tool.ts";
import { loadProject } from "../../config/load-project.ts";
import { commandEnv } from "../../config/secrets.ts";
import type { McpDesk } from "../../extensions/mcp/desk.ts";
import type { SignIn } from "../../extensions/mcp/sign-in.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

const signIns = new WeakMap<Connection, SignIn>();

export const mcpHandlers = {
  "mcp/list": ({ cwd, name }, connection, daemon) => atDesk(cwd, connection, daemon, (desk) => desk.survey(name)),

  "mcp/complete": ({ cwd, typed }, connection, daemon) =>
    atDesk(cwd, connection, daemon, async (desk) => ({ offers: await desk.complete(typed) })),

  "mcp/attach": ({ cwd, text }, connection, daemon) =>
    atDesk(cwd, connection, daemon, async (desk) => ({ attachments: await desk.attach(text) })),

  async "mcp/add"({ cwd, name, scope, server }, { env }, { config, store }) {
    const { addEntry } = await import("../../extensions/mcp/entries.ts");
    return addEntry(loadProject(workingFolder(cwd), config.path, store.trust, env), config.path, name, scope, server);
  },

  async "mcp/remove"({ cwd, name, scope }, { env }, { config, store }) {
    const { removeEntry } = await import("../../extensions/mcp/entries.ts");
    return removeEntry(loadProject(workingFolder(cwd), config.path, store.trust, env), config.path, name, scope);
  },

  async "mcp/beginLogin"({ cwd, name, redirectUrl, clientId, clientSecret }, connection, daemon) {
    const client = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
    const signIn = await atDesk(cwd, connection, daemon, (desk) => desk.signIn(name, { redirectUrl, client }));
    signIns.set(connection, signIn);
    return { url: signIn.url, state: signIn.state };
  },

  async "mcp/finishLogin"({ state, code, iss }, connection) {
    const signIn = signIns.get(connection);
    if (signIn?.state !== state) throw new HearthError("NotFound", "No such sign-in is under way. Begin it again.");
    signIns.delete(connection);
    await signIn.finish(code, iss);
    return {};
  },

  "mcp/logout": ({ cwd, name }, connection, daemon) =>
    atDesk(cwd, connection, daemon, async (desk) => ({ wasSignedIn: desk.signOut(name) })),
} satisfies Partial<Handlers>;

/** For a line that names no command of the user's own. Throws `unknown` if it names no server's prompt either. */
export async function expandMcpPrompt(
  { cwd, text, words }: { cwd: string; text: string; words?: string[] },
  connection: Connection,
  daemon: Daemon,
  unknown: unknown,
): Promise<string> {
  const mayBe = connection.caller.role === "user" && unknown instanceof HearthError && unknown.kind === "NotFound";
  const prompt = mayBe && (await atDesk(cwd, connection, daemon, (desk) => desk.prompt(text, words)));
  if (!prompt) throw unknown;
  return prompt;
}

async function atDesk<Result>(
  cwd: string,
  { env }: Connection,
  { config, store, mcpServers }: Daemon,
  work: (desk: McpDesk) => Promise<Result>,
): Promise<Result> {
  const { McpDesk } = await import("../../extensions/mcp/desk.ts");
  const desk = new McpDesk(mcpServers, {
    project: loadProject(workingFolder(cwd), config.path, store.trust, env),
    clientEnv: env,
    userFile: config.path,
    env: commandEnv(env, config.resolve({ env }).settings),
    signal: new AbortController().signal,
  });
  return work(desk).catch((error: unknown) => {
    throw error instanceof ToolError ? new HearthError("McpFailed", error.message) : error;
  });
}
