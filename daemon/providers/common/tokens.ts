import type { Block } from "../../../protocol/content/content.ts";
import type { Prefix } from "../../../protocol/content/prefix.ts";
import { memo } from "../../../protocol/memo.ts";
import type { Message, UserPart } from "./provider.ts";

// Tokenisers differ and not all are public. Four bytes a token is near for English and low for code.
export const BYTES_PER_TOKEN = 4;
const IMAGE_TOKENS = 1600;

export function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function partTokens(part: UserPart): number {
  if (part.type === "image") return IMAGE_TOKENS;
  return textTokens(part.text) + (part.type === "result" ? part.images.length * IMAGE_TOKENS : 0);
}

export function blockTokens(block: Block): number {
  if (block.type === "tool_call") return textTokens(block.name + JSON.stringify(block.input));
  return textTokens(block.type === "native" ? JSON.stringify(block.native) : block.text);
}

const tokensOf = memo((message: Message): number =>
  message.role === "user"
    ? message.parts.reduce((sum, part) => sum + partTokens(part), 0)
    : message.blocks.reduce((sum, block) => sum + blockTokens(block), 0),
);

export function messageTokens(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + tokensOf(message), 0);
}

export const prefixTokens = memo(({ system, tools }: Prefix): { system: number; tools: number } => ({
  system: textTokens(system),
  tools: tools.length > 0 ? textTokens(JSON.stringify(tools)) : 0,
}));

/** Roughly how many tokens a request takes, for when the provider has not counted them. */
export function estimateTokens({ prefix, messages }: { prefix: Prefix; messages: readonly Message[] }): number {
  const { system, tools } = prefixTokens(prefix);
  return system + tools + messageTokens(messages);
}
