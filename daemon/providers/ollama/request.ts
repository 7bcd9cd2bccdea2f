import type { Block, Image } from "../../../protocol/content/content.ts";
import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import type { ModelRequest, UserPart } from "../common/provider.ts";
import { NO_IMAGES, optionsOf, resultText } from "../openai/options.ts";

export function buildRequest(request: ModelRequest, profile: ProviderProfile): object {
  const { prefix, messages, settings } = request;
  const { effort, temperature, maxTokens = settings.maxTokens } = optionsOf(request, profile);
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.blocks : []));
  const toolOfCall = new Map(calls.filter((block) => block.type === "tool_call").map(({ id, name }) => [id, name]));
  return {
    model: settings.model,
    stream: true,
    // Without these two, Ollama drops the oldest tokens of a prompt or a reply that outgrows the window, and answers 200.
    truncate: false,
    shift: false,
    think: profile.thinks ? (effort ?? true) : undefined,
    options: { num_ctx: settings.contextWindow, num_predict: maxTokens, temperature },
    tools: prefix.tools.map(({ name, description, inputSchema: parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
    messages: [
      { role: "system", content: prefix.system },
      ...messages.flatMap((message) =>
        message.role === "user" ? userMessages(message.parts, toolOfCall, profile) : assistantMessage(message.blocks),
      ),
    ],
  };
}

function assistantMessage(blocks: Block[]): object {
  const textOf = (type: "text" | "thinking"): string =>
    blocks.flatMap((block) => (block.type === type ? block.text : [])).join("\n\n");
  const calls = blocks
    .filter((block) => block.type === "tool_call")
    .map(({ id, name, input }) => ({ id, function: { name, arguments: input } }));
  return {
    role: "assistant",
    content: textOf("text"),
    thinking: textOf("thinking") || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

function userMessages(parts: UserPart[], toolOfCall: Map<string, string>, profile: ProviderProfile): object[] {
  const contentOf = (text: string, images: Image[]): object => {
    if (images.length === 0) return { content: text };
    if (profile.takesImages === false) return { content: `${text}\n\n${NO_IMAGES}` };
    return { content: text, images: images.map(({ data }) => data) };
  };
  const results = parts
    .filter((part) => part.type === "result")
    .map((result) => ({
      role: "tool",
      tool_call_id: result.callId,
      tool_name: toolOfCall.get(result.callId),
      ...contentOf(resultText(result), result.images),
    }));
  const text = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
  const images = parts.flatMap((part) => (part.type === "image" ? part.image : []));
  return results.length === parts.length ? results : [...results, { role: "user", ...contentOf(text, images) }];
}
