import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../protocol/content/content.ts";
import type { ToolHost } from "../tool.ts";

/** Puts a server's question to the user. A refusal has no `text`, and with nobody to ask there is no answer at all. */
export type AskUser = (
  server: string,
  question: { text: string; choices: string[] },
  signal: AbortSignal,
) => Promise<{ text?: string } | undefined>;

/** A server that is started, or connected to, only when it is asked something. Its methods throw `ToolError`. */
export interface McpPeer {
  listTools(): Promise<{ tools: Tool[]; instructions?: string; unsound: string[] }>;
  callTool(name: string, input: JsonObject, ask?: AskUser): Promise<CallToolResult & { notes: string[] }>;
}

/** Finds a server by name, with no side effect. Throws a `ToolError` if there is none that could be used. */
export type McpAccess = (server: string) => McpPeer;

export interface McpHost extends ToolHost {
  mcp: McpAccess;
  /** Only a turn has one. */
  elicit?: AskUser;
}
