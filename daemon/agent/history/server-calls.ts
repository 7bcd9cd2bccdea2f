import type { Block } from "../../../protocol/content/content.ts";
import { answeredCallId, citedUrls, serverCallId } from "../../../protocol/content/server-search.ts";
import type { Message } from "../../providers/common/provider.ts";

/**
 * A call that the provider runs itself, such as a search, may get its result in a later reply, but only while nothing
 * but tool results is said in between. This leaves out the calls that can no longer get one, and results without a call.
 */
export function withPairedServerCalls(messages: Message[]): Message[] {
  const blocksOf = (message: Message): Block[] => (message.role === "assistant" ? message.blocks : []);
  const lastSaid = messages.findLastIndex(
    (message) => message.role === "user" && message.parts.some((part) => part.type !== "result"),
  );
  const answered = new Set(messages.flatMap(blocksOf).map(answeredCallId));
  const keptCalls = new Set<unknown>();
  const keeps = (block: Block, mayBeOpen: boolean): boolean => {
    const id = serverCallId(block);
    if (id === undefined) return answeredCallId(block) === undefined || keptCalls.has(answeredCallId(block));
    // A search may be started by code that the server runs, and goes when that goes.
    const parent = (block.native?.caller as { tool_id?: string } | undefined)?.tool_id;
    if ((mayBeOpen || answered.has(id)) && (!parent || keptCalls.has(parent))) keptCalls.add(id);
    return keptCalls.has(id);
  };

  const paired: Message[] = [];
  for (const [index, message] of messages.entries()) {
    const last = paired.at(-1);
    if (message.role === "assistant") {
      const kept = message.blocks.filter((block) => keeps(block, index > lastSaid));
      const blocks = kept.slice(0, kept.findLastIndex((block) => block.type !== "thinking") + 1);
      if (blocks.length > 0) paired.push({ ...message, blocks });
    } else if (last?.role === "user") last.parts.push(...message.parts);
    else paired.push({ ...message, parts: [...message.parts] });
  }
  return paired;
}

/** The block as any provider takes it. Citations become plain text, so that the sources are not lost. */
export function withoutNative<Kind extends Exclude<Block, { type: "native" }>>(block: Kind): Kind {
  const urls = citedUrls(block);
  const cited = block.type === "text" && urls.length > 0 && { text: `${block.text} (${urls.join(", ")})` };
  return { ...block, ...cited, native: undefined };
}
