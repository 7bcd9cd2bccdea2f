import { catalogFor } from "../../agent/agents/catalog.ts";
import type { Handlers } from "../requests/handler.ts";
import { workingFolder } from "../requests/working-folder.ts";

export const agentHandlers = {
  async "agents/list"({ cwd }, connection, daemon) {
    const catalog = await catalogFor(daemon, workingFolder(cwd), connection.env, true);
    const { agents, files, problems, heldBack } = catalog;
    return {
      agents: [...agents.values()].map((agent) => ({ ...agent, file: files.get(agent.id) })),
      problems,
      heldBack,
    };
  },
} satisfies Partial<Handlers>;
