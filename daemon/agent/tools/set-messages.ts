import * as z from "zod";
import { PlainMessage } from "../../../protocol/content/event-parts.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

export const setMessages: AgentTool = defineTool({
  name: "set_messages",
  description:
    "Replace your conversation so far with these messages, to drop what you no longer need. " +
    "Keep your task among them. Call it alone: the results of other calls are dropped too.",
  level: "read",
  input: z.strictObject({ messages: z.array(PlainMessage).min(1).max(1000) }),
  prepare({ messages }, { record, turn }) {
    if (!turn.isChild)
      throw new ToolError("Only a sub-agent may replace its history. This conversation is the user's.");
    return {
      summary: "replace history",
      execute() {
        record({ type: "history.replaced", turnId: turn.id, messages });
        return { text: "Your history is replaced." };
      },
    };
  },
});
