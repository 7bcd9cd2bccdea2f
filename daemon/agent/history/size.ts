import type { Prefix } from "../../../protocol/content/prefix.ts";
import type { ContextPart } from "../../../protocol/methods/methods.ts";
import type { Transcript } from "../../log/transcript.ts";
import type { Message } from "../../providers/common/provider.ts";
import { blockTokens, estimateTokens, messageTokens, partTokens, prefixTokens } from "../../providers/common/tokens.ts";
import { RESTARTS } from "./history.ts";

/** How many tokens the next request takes: the provider's last count plus an estimate of what has come since. */
export function contextUsed(transcript: Transcript, prefix: Prefix, messages: Message[]): number {
  const estimate = estimateTokens({ prefix, messages });
  const last = transcript.lastOf("assistant.message", ...RESTARTS);
  if (last?.type !== "assistant.message") return estimate;
  const { input, cacheRead, cacheWrite, output } = last.usage;
  const since = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const counted = last.contextTokens ?? input + cacheRead + cacheWrite + output;
  const pruned = transcript.last("history.pruned");
  const saved = pruned && pruned.seq > last.seq ? pruned.tokensSaved : 0;
  // A server that cut the prompt counts only what it kept.
  return Math.max(estimate, counted - saved + messageTokens(since));
}

/** What a request is made of, by estimate, the largest part first. */
export function contextParts(prefix: Prefix, messages: Message[]): ContextPart[] {
  const { system, tools } = prefixTokens(prefix);
  const sizes = new Map([
    ["system prompt and instructions", system],
    ["tool definitions", tools],
  ]);
  const count = (name: string, tokens: number): unknown => sizes.set(name, (sizes.get(name) ?? 0) + tokens);
  const toolOfCall = new Map<string, string>();
  for (const message of messages) {
    if (message.role === "assistant") {
      for (const block of message.blocks) {
        if (block.type === "tool_call") toolOfCall.set(block.id, block.name);
        count(BLOCK_NAMES[block.type], blockTokens(block));
      }
      continue;
    }
    for (const part of message.parts) {
      if (part.type === "result") count(`results of ${toolOfCall.get(part.callId)}`, partTokens(part));
      else if (part.type === "image") count("images", partTokens(part));
      else count(part.isNotice ? "summary and notices" : "your messages", partTokens(part));
    }
  }
  return [...sizes]
    .filter(([, tokens]) => tokens > 0)
    .map(([name, tokens]) => ({ name, tokens }))
    .sort((a, b) => b.tokens - a.tokens);
}

const BLOCK_NAMES = { text: "replies", thinking: "thinking", tool_call: "tool calls", native: "web searches" } as const;
