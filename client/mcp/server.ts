import { type CallToolResult, McpServer, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { ToolResult } from "../../protocol/content/content.ts";
import { messageOf } from "../../protocol/errors.ts";
import { explainIssues } from "../../protocol/json/validation.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { oneLine } from "../../protocol/text.ts";
import { VERSION } from "../../protocol/version.ts";
import { FolderTools } from "./folder-tools.ts";
import { BatchInput, offer } from "./offer.ts";
import { WAIT_TOOL, waitRequest } from "./wait.ts";

/** Resolves once it listens. The process then lives as long as stdin is open. */
export async function serve(cwd: string, readOnly: boolean): Promise<void> {
  const tools = new FolderTools(cwd, readOnly ? { ...process.env, HEARTH_READ_ONLY: "1" } : process.env);
  // Asked first, so that a wrong folder or a broken config ends the program with its cause.
  let offered = offer(await tools.list(), readOnly);

  async function call(name: string, input: unknown, signal: AbortSignal): Promise<CallToolResult> {
    if (name === WAIT_TOOL.name)
      return { content: [{ type: "text", text: await tools.wait(waitRequest(input), signal) }] };
    if (name !== "batch") return resultOf(await tools.run([{ tool: name, input }], true, signal), false);
    const batch = BatchInput.safeParse(input);
    if (!batch.success) throw new Error(`Invalid input for batch: ${explainIssues(batch.error)}`);
    return resultOf(await tools.run(batch.data.calls, readOnly, signal), true);
  }

  function newServer(): McpServer {
    const instructions = `Hearth's tools work in ${cwd}, where relative paths start. Use batch to do several things in one step.`;
    const mcp = new McpServer({ name: "hearth", version: VERSION }, { instructions });
    // The daemon owns the list and validates the input, so the SDK's own registry of tools is not used.
    mcp.server.registerCapabilities({ tools: {} });
    mcp.server.setRequestHandler("tools/list", async (_request, { mcpReq }) => {
      offered = offer(await tools.list(mcpReq.signal), readOnly);
      return { tools: offered };
    });
    mcp.server.setRequestHandler("tools/call", ({ params: { name, arguments: input = {} } }, { mcpReq }) => {
      if (!offered.some((tool) => tool.name === name))
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          `There is no tool ${oneLine(name, 80)}. Writes go inside batch.`,
        );
      return call(name, input, mcpReq.signal).catch(failureOf);
    });
    return mcp;
  }

  serveStdio(newServer, {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: 2 * LIMITS.frameBytes }),
    onerror: (error) => process.stderr.write(`hearth mcp: ${oneLine(error.message, 300)}\n`),
  });
}

function resultOf(results: ToolResult[], withHeaders: boolean): CallToolResult {
  return {
    isError: results.some(({ ok }) => !ok),
    content: results.flatMap(({ ok, summary, text, images = [] }): CallToolResult["content"] => [
      { type: "text", text: withHeaders ? `--- ${summary} --- ${ok ? "ok" : "failed"}\n${text}` : text },
      ...images.map(({ data, mediaType }) => ({ type: "image" as const, data, mimeType: mediaType })),
    ]),
  };
}

function failureOf(error: unknown): CallToolResult {
  return { isError: true, content: [{ type: "text", text: messageOf(error) }] };
}
