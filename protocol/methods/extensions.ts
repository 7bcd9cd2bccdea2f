import * as z from "zod";
import { Gather } from "../content/gather.ts";
import { MarkdownCommand } from "../settings/markdown-command.ts";
import { McpServers } from "../settings/mcp-server.ts";
import { cwd, type MethodEntry, nothing, sessionId } from "./entry.ts";

export const EXTENSION_METHODS = {
  "session/serveTools": {
    about: "Makes this connection the one that runs the `clientTools` of the session's profile.",
    agents: "refused",
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: nothing,
  },
  "session/serveBuffers": {
    about:
      "While this connection lasts, the session's tools ask it with `buffer/read` before they read or change a file.",
    agents: "refused",
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: nothing,
  },
  "session/setMcpServers": {
    about: "Gives a session MCP servers beside the configured ones, in place of those given before. Never stored.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, servers: McpServers }),
    result: nothing,
  },
  "commands/list": {
    about: "The markdown slash commands of a folder, and why any file was left out.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd }),
    result: z.object({ commands: z.array(MarkdownCommand), problems: z.array(z.string()) }),
  },
  "commands/expand": {
    about:
      "The prompt that `/name arguments` stands for. Other text comes back as it is. An unknown name is `NotFound`.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      cwd,
      text: z.string(),
      words: z.array(z.string()).optional().describe("The arguments, if a shell has split them already."),
    }),
    result: z.object({ text: z.string(), gather: Gather.optional() }),
  },
  "session/instructions": {
    about: "The instruction files that a session's next turn would use, and why any was left out.",
    agents: { sessionId: "ownSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: z.object({
      files: z.array(
        z.object({
          path: z.string(),
          globs: z.array(z.string()).optional().describe("Set if it holds only for the files that these match."),
        }),
      ),
      problems: z.array(z.string()),
    }),
  },
} as const satisfies Record<string, MethodEntry>;
