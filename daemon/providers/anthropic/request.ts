import type {
  BetaContentBlockParam,
  BetaImageBlockParam,
  BetaMessageParam,
  BetaToolUnion,
  MessageCreateParamsStreaming,
} from "@anthropic-ai/sdk/resources/beta/messages/messages";
import type { Block, Image } from "../../../protocol/content/content.ts";
import type { Prefix } from "../../../protocol/content/prefix.ts";
import { memo } from "../../../protocol/memo.ts";
import type { Message, ModelRequest, UserPart } from "../common/provider.ts";

const SEARCHES_PER_REQUEST = 8;
const CACHE_MARKS = {
  "5m": { cache_control: { type: "ephemeral" } },
  "1h": { cache_control: { type: "ephemeral", ttl: "1h" } },
} as const;

export function buildRequest({ prefix, messages, settings }: ModelRequest): MessageCreateParamsStreaming {
  const { fallbacks } = settings;
  const chain = fallbacks === true ? "default" : (fallbacks || []).map((model) => ({ model }));
  const container = messages
    .filter((message) => message.role === "assistant")
    .findLast(({ container }) => container)?.container;
  return {
    model: settings.model,
    max_tokens: settings.maxTokens,
    stream: true,
    // Without `display`, some models send the text between their tool calls as empty thinking.
    thinking: { type: "adaptive", display: "summarized" },
    output_config: { effort: settings.effort },
    ...(chain.length > 0 && { fallbacks: chain }),
    ...(container && container.expiresAt > Date.now() && { container: container.id }),
    tools: toolsOf(prefix),
    system: [{ type: "text", text: prefix.system, ...CACHE_MARKS[settings.cacheTtl] }],
    messages: messagesOf(messages, CACHE_MARKS[settings.cacheTtl]),
  };
}

const toolsOf = memo((prefix: Prefix): BetaToolUnion[] => {
  const tools = prefix.tools.map(({ name, description, inputSchema }): BetaToolUnion => {
    return { name, description, input_schema: { ...inputSchema, type: "object" }, eager_input_streaming: true };
  });
  if (prefix.serverSearch)
    tools.push({ type: "web_search_20260318", name: "web_search", max_uses: SEARCHES_PER_REQUEST });
  return tools;
});

/**
 * The last user message is marked to write the cache. The one before it, where the previous request ended, is marked
 * to read it: the cache looks back only 20 blocks from a mark, and one wide round can add more.
 */
function messagesOf(messages: Message[], mark: object): BetaMessageParam[] {
  const params = messages.map(paramOf);
  for (let index = messages.length - 1, left = 2; index >= 0 && left > 0; index--) {
    const message = messages[index];
    if (message?.role !== "user") continue;
    const content = message.parts.map(partOf);
    Object.assign(content.at(-1) ?? {}, mark);
    params[index] = { role: "user", content };
    left--;
  }
  return params;
}

const paramOf = memo(
  (message: Message): BetaMessageParam =>
    message.role === "assistant"
      ? { role: "assistant", content: message.blocks.map(blockOf) }
      : { role: "user", content: message.parts.map(partOf) },
);

function blockOf(block: Block): BetaContentBlockParam {
  if (block.type === "text") return { type: "text", text: block.text, ...block.native };
  if (block.type === "tool_call") return { type: "tool_use", id: block.id, name: block.name, input: block.input };
  if (block.type === "thinking")
    return { type: "thinking", thinking: block.text, signature: String(block.native?.signature) };
  return block.native as unknown as BetaContentBlockParam;
}

function partOf(part: UserPart): BetaContentBlockParam {
  if (part.type === "text") return { type: "text", text: part.text };
  if (part.type === "image") return imageOf(part.image);
  return {
    type: "tool_result",
    tool_use_id: part.callId,
    content: part.images.length > 0 ? [{ type: "text", text: part.text }, ...part.images.map(imageOf)] : part.text,
    ...(!part.ok && { is_error: true }),
  };
}

function imageOf({ mediaType, data }: Image): BetaImageBlockParam {
  return { type: "image", source: { type: "base64", media_type: mediaType, data } };
}
