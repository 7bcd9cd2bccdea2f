import * as z from "zod";
import { oneLine } from "../../../protocol/text.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

export const askUser: AgentTool = defineTool({
  name: "ask_user",
  description:
    "Ask the user a question that you cannot settle yourself, and wait. They may pick a choice or write freely.",
  level: "read",
  runsAlone: true,
  isRepeatable: true,
  input: z.object({ question: z.string().min(1), choices: z.array(z.string().min(1)).max(9).optional() }),
  prepare: ({ question, choices = [] }, context) => ({
    summary: `ask ${oneLine(question, 80)}`,
    execute: async () => ({ text: await context.ask({ text: question, choices }) }),
  }),
});
