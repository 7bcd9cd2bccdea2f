import { setTimeout as sleep } from "node:timers/promises";
import type { ToolCallback } from "../../protocol/methods/methods.ts";
import { ToolError, type ToolOutput } from "../../tools/tool.ts";

export interface ToolServer {
  callTool(call: ToolCallback, signal: AbortSignal): Promise<ToolOutput>;
}

// Long enough for a client to come back after the daemon has restarted.
const RECONNECT_GRACE_MS = 2000;

/** Which connection runs each session's client tools. */
export class ToolServers {
  private readonly bySession = new Map<string, ToolServer>();

  add(sessionId: string, server: ToolServer): void {
    this.bySession.set(sessionId, server);
  }

  remove(server: ToolServer): void {
    for (const [sessionId, each] of this.bySession) if (each === server) this.bySession.delete(sessionId);
  }

  async call(call: ToolCallback, signal: AbortSignal): Promise<ToolOutput> {
    if (!this.bySession.has(call.sessionId)) await sleep(RECONNECT_GRACE_MS, undefined, { signal });
    const server = this.bySession.get(call.sessionId);
    if (!server) throw new ToolError(`Not run: the program that provides ${call.tool} is not connected.`);
    return server.callTool(call, signal);
  }
}
