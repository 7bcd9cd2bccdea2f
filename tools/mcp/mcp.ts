import * as z from "zod";
import { oneLine } from "../../protocol/text.ts";
import { defineTool, type ToolContext, ToolError } from "../tool.ts";
import type { McpHost } from "./access.ts";
import { describeResult, describeTools, withNotes } from "./output.ts";

/** Servers and their tools come and go, and a session's tool definitions may not: so all are reached through this. */
export const mcp = defineTool({
  name: "mcp",
  description:
    "Use an MCP server that you were told of. Without tool, lists its tools and their schemas; search narrows that.",
  level: "exec",
  args: ["server", "tool", "arguments..."],
  input: z.strictObject({
    server: z.string(),
    tool: z.string().optional(),
    arguments: z.looseObject({}).optional(),
    search: z.string().optional(),
  }),
  prepare({ server, tool, arguments: input = {}, search = "" }, { mcp: find, elicit, budget }: ToolContext<McpHost>) {
    const peer = find(server);
    if (!tool) {
      if (Object.keys(input).length > 0) throw new ToolError("There are arguments but no tool. Name the tool to call.");
      return {
        summary: oneLine(`mcp ${server} ${search}`, 100),
        level: "read",
        askAs: { tool: `mcp:${server}`, summary: `list the tools of the MCP server ${server}` },
        async execute() {
          const listing = await peer.listTools();
          const unsound = oneLine(listing.unsound.join(", "), 300);
          const notes = unsound ? [`[Left out, since the server describes them wrongly: ${unsound}]`] : [];
          return withNotes(describeTools(listing, search, budget), notes);
        },
      };
    }
    const whole = `mcp ${server} ${tool} ${JSON.stringify(input)}`;
    return {
      summary: oneLine(whole, 160),
      // Every call is asked about. That a tool is read-only is only its server's word.
      askAs: { tool: `mcp:${server}:${tool}`, summary: whole },
      async execute() {
        const { notes, ...result } = await peer.callTool(tool, input, elicit);
        return withNotes(describeResult(result, budget), notes);
      },
    };
  },
});
