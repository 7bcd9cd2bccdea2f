import type { JsonObject } from "../../protocol/content/content.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { AgentProfile, ClientToolDefinition } from "../../protocol/settings/profile.ts";

/** A tool that runs in your program. The daemon checks each call against `inputSchema` first. */
export interface ClientTool extends ClientToolDefinition {
  /** The model is given the return value, as JSON unless that is a string, or else the thrown error's message. */
  run(input: JsonObject, context: { signal: AbortSignal }): unknown;
}

/** How a session's agent differs from the built-in one. */
export interface AgentOptions extends Omit<AgentProfile, "clientTools"> {
  tools?: ClientTool[];
}

export function profileOf({ tools, ...profile }: AgentOptions): AgentProfile {
  return { ...profile, clientTools: tools?.map(({ run: _run, ...definition }) => definition) };
}

export async function runClientTool(
  tool: ClientTool | undefined,
  input: JsonObject,
  signal: AbortSignal,
): Promise<{ ok: boolean; text: string }> {
  if (!tool) return { ok: false, text: "The connected program does not provide this tool." };
  try {
    const result = await tool.run(input, { signal });
    return { ok: true, text: typeof result === "string" ? result : (JSON.stringify(result) ?? "Done.") };
  } catch (error) {
    return { ok: false, text: messageOf(error) };
  }
}
