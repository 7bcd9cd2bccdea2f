import * as z from "zod";
import { JsonObject, Level } from "../content/content.ts";

export const ClientToolDefinition = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, "use 1 to 64 letters, digits, _ or -"),
  description: z.string(),
  inputSchema: JsonObject.refine((schema) => schema.type === "object", 'must be a JSON Schema of type "object"'),
  level: Level.optional().describe("`read` (the default) runs unasked; the others go through the gate."),
});
export type ClientToolDefinition = z.infer<typeof ClientToolDefinition>;

export const AgentDefinition = z
  .strictObject({
    id: z.string().regex(/^[\w.-]{1,64}$/, "use 1 to 64 letters, digits, _, . or -"),
    name: z.string().min(1),
    description: z.string().describe("Tells the agent that leads when to spawn it."),
    systemPrompt: z.string().trim().min(1),
    toolNames: z.array(z.string()),
    canBeSpawned: z.boolean().optional(),
    model: z.string().min(1).optional(),
    temperature: z.number().min(0).max(2).optional().describe("Outweighs the provider's, where the model takes one."),
    headerNames: z
      .array(z.string())
      .optional()
      .describe("The `headers` in the agent's file. Each turn reads their values there, so no log holds them."),
  })
  .meta({ id: "AgentDefinition" });
export type AgentDefinition = z.infer<typeof AgentDefinition>;

/** How one session's agent differs from the built-in one. */
export const AgentProfile = z
  .strictObject({
    agent: AgentDefinition.describe("Gives the system prompt and the tools, as they were defined when it was chosen."),
    systemPrompt: z.string().trim().min(1).describe("Replaces the built-in system prompt."),
    appendSystemPrompt: z.string(),
    disableTools: z.array(z.string()),
    describeTools: z.record(z.string(), z.string()).describe("New descriptions, by tool name."),
    clientTools: z.array(ClientToolDefinition).describe("Tools that the daemon runs by calling `tool/call`."),
  })
  .partial()
  .meta({ id: "AgentProfile" });
export type AgentProfile = z.infer<typeof AgentProfile>;
