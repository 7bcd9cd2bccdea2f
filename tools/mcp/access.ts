import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../protocol/content/content.ts";
import type { ToolHost } from "../tool.ts";

/** A server that is started, or connected to, only when it is asked something. Its methods throw `ToolError`. */
export interface McpPeer {
  listTools(): Promise<{ tools: Tool[]; instructions?: string }>;
  callTool(name: string, input: JsonObject): Promise<CallToolResult>;
}

/** Finds a server by name, with no side effect. Throws a `ToolError` if there is none that could be used. */
export type McpAccess = (server: string) => McpPeer;

export interface McpHost extends ToolHost {
  mcp: McpAccess;
}
