import * as z from "zod";
import { AgentDefinition } from "../settings/profile.ts";
import { cwd, type MethodEntry } from "./entry.ts";

export const AGENT_METHODS = {
  "agents/list": {
    about: "The agents that there are for a folder, besides `orchestrator`. Modules are run afresh.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd }),
    result: z.object({
      agents: z.array(z.object({ ...AgentDefinition.shape, file: z.string().optional() })),
      problems: z.array(z.string()).describe("Each starts with its file."),
      unused: z.array(z.string()).optional().describe("What other tools' definitions say that has no effect here."),
      heldBack: z.array(z.string()).describe("The project's modules that wait for trust."),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
