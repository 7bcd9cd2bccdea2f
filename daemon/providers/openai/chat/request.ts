import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
  ChatCompletionTool,
} from "openai/resources/chat/completions";
import type { Block, Image } from "../../../../protocol/content/content.ts";
import type { ProviderProfile, Quirks } from "../../../../protocol/settings/provider-profile.ts";
import type { ModelRequest, UserPart } from "../../common/provider.ts";
import { dataUrl, digest, NO_IMAGES, optionsOf, resultText } from "../options.ts";

export function buildRequest(request: ModelRequest, profile: ProviderProfile): ChatCompletionCreateParamsStreaming {
  const { prefix, messages, settings } = request;
  const { effort, temperature, maxTokens, cacheKey } = optionsOf(request, profile);
  const tools = prefix.tools.map(({ name, description, inputSchema }): ChatCompletionTool => {
    return { type: "function", function: { name, description, parameters: { ...inputSchema, type: "object" } } };
  });
  return {
    model: settings.model,
    stream: true,
    stream_options: profile.streamUsage === false ? undefined : { include_usage: true },
    [profile.maxTokensField ?? "max_tokens"]: maxTokens,
    reasoning_effort: effort,
    temperature,
    prompt_cache_key: cacheKey,
    tools: tools.length > 0 ? tools : undefined,
    messages: [
      { role: "system", content: prefix.system },
      ...messages.flatMap((message) =>
        message.role === "user" ? userMessages(message.parts, profile) : assistantMessages(message.blocks, profile),
      ),
    ],
  };
}

function assistantMessages(blocks: Block[], quirks: Quirks): ChatCompletionMessageParam[] {
  const text = blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
  const thinking = blocks.find((block) => block.type === "thinking");
  const calls = blocks
    .filter((block) => block.type === "tool_call")
    .map(({ id, name, input, native }, position) => ({
      type: "function" as const,
      id: callId(id, quirks),
      function: { name, arguments: JSON.stringify(input) },
      // Of several calls, Gemini signs only the first.
      extra_content: native?.extra_content ?? (position === 0 ? quirks.foreignCallContent : undefined),
    }));
  if (!text && calls.length === 0) return [];
  const reasoning = {
    // A server that demands it does so of every message, another model's too.
    reasoning_content: quirks.returnReasoning ? (thinking?.text ?? "") : undefined,
    reasoning_details: thinking?.native?.reasoning_details,
  };
  return [{ role: "assistant", content: text || null, tool_calls: calls.length > 0 ? calls : undefined, ...reasoning }];
}

/** `forWire` has moved the images of results to a message of their own. */
function userMessages(parts: UserPart[], quirks: Quirks): ChatCompletionMessageParam[] {
  const messages: ChatCompletionMessageParam[] = [];
  const content: ChatCompletionContentPart[] = [];
  for (const part of parts) {
    if (part.type === "text") content.push({ type: "text", text: part.text });
    else if (part.type === "image") content.push(imageOf(part.image, quirks));
    else messages.push({ role: "tool", tool_call_id: callId(part.callId, quirks), content: resultText(part) });
  }
  if (content.length === 0) return messages;
  // Servers for models without vision often take only a string.
  const isText = content.every((part) => part.type === "text");
  return [...messages, { role: "user", content: isText ? content.map((part) => part.text).join("\n\n") : content }];
}

function imageOf(image: Image, { takesImages = true }: Quirks): ChatCompletionContentPart {
  return takesImages ? { type: "image_url", image_url: { url: dataUrl(image) } } : { type: "text", text: NO_IMAGES };
}

function callId(id: string, { callIdLength }: Quirks): string {
  return callIdLength ? digest(id, callIdLength) : id;
}
