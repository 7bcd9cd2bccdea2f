import { Folder } from "../../../tools/folder.ts";
import { Rulebook } from "../../approvals/rulebook.ts";
import { SavedRules } from "../../approvals/saved-rules.ts";
import { expandCommand, listCommands } from "../../extensions/commands.ts";
import { Instructions, MOST_WORKED_ON } from "../../extensions/instructions/instructions.ts";
import type { Where } from "../../extensions/markdown-files.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";
import { expandMcpPrompt } from "./mcp.ts";

export const extensionHandlers = {
  "commands/list": ({ cwd }, connection, daemon) => listCommands(whereIs(cwd, connection, daemon)),

  "commands/expand": ({ cwd, text, words }, connection, daemon) =>
    expandCommand(text, whereIs(cwd, connection, daemon), words).catch(async (unknown) => ({
      text: await expandMcpPrompt({ cwd, text, words }, connection, daemon, unknown),
    })),

  async "session/instructions"({ sessionId }, connection, daemon) {
    const session = daemon.store.sessions.get(sessionId);
    const where = whereIs(session.cwd, connection, daemon);
    const saved = new SavedRules(daemon, where.cwd, where.env, session);
    const rules = new Rulebook(saved.list(), saved.root, new Folder(where.cwd, undefined), where.env);
    const instructions = await Instructions.load(where, rules.restrictionOn);
    const seen = daemon.store.seenFiles.known(session.id, MOST_WORKED_ON);
    return { files: await instructions.filesFor(seen), problems: instructions.problems };
  },

  "session/setMcpServers"({ sessionId, servers }, _connection, { store, mcpServers }) {
    mcpServers.lend(store.sessions.get(sessionId).id, servers);
    return {};
  },
} satisfies Partial<Handlers>;

function whereIs(cwd: string, connection: Connection, { config }: Daemon): Where {
  const { env } = connection;
  return { cwd: workingFolder(cwd), home: config.home, env, settings: config.resolve({ env }).settings };
}
