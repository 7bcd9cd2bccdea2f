// The parts of Anthropic's own search that Hearth reads. They lie in the `native` field of a reply's blocks.
// The CLI loads this at every start, so it does without zod.
import type { Block } from "./content.ts";

/** The pages that a text block cites. */
export function citedUrls(block: Block): string[] {
  const citations = block.native?.citations;
  if (block.type !== "text" || !Array.isArray(citations)) return [];
  return [...new Set(citations.flatMap((citation: { url?: string }) => citation.url ?? []))];
}

/** The id of the call, if the block is one that the provider runs itself. */
export function serverCallId({ type, native }: Block): string | undefined {
  return type === "native" && native?.type === "server_tool_use" ? String(native.id) : undefined;
}

/** The id of the server's call that the block is the result of. */
export function answeredCallId({ type, native }: Block): string | undefined {
  return type === "native" && typeof native?.tool_use_id === "string" ? native.tool_use_id : undefined;
}
