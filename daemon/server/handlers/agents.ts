import { catalogFor } from "../../agent/agents/catalog.ts";
import type { Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const agentHandlers = {
  async "agents/list"({ cwd }, connection, daemon) {
    const { env } = connection;
    const { settings } = daemon.config.resolve({ env });
    const catalog = await catalogFor(daemon, { cwd: workingFolder(cwd), env, settings }, true);
    const { agents, files, problems, unused, heldBack } = catalog;
    return {
      agents: [...agents.values()].map((agent) => ({ ...agent, file: files.get(agent.id) })),
      problems,
      unused,
      heldBack,
    };
  },
} satisfies Partial<Handlers>;
