import { expandCommand, listCommands } from "../../extensions/commands.ts";
import type { Where } from "../../extensions/markdown-files.ts";
import type { Connection } from "../connection/connection.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const extensionHandlers = {
  "commands/list": ({ cwd }, connection, daemon) => listCommands(whereIs(cwd, connection, daemon)),

  async "commands/expand"({ cwd, text, words }, connection, daemon) {
    return { text: await expandCommand(text, whereIs(cwd, connection, daemon), words) };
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
