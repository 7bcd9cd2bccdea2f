import type {
  EasyInputMessage,
  ResponseCreateParamsStreaming,
  ResponseInputImage,
  ResponseInputItem,
  ResponseInputText,
} from "openai/resources/responses/responses";
import type { Block, Image } from "../../../../protocol/content/content.ts";
import type { ProviderProfile, Quirks } from "../../../../protocol/settings/provider-profile.ts";
import type { ModelRequest, UserPart } from "../../common/provider.ts";
import { dataUrl, NO_IMAGES, optionsOf, resultText } from "../options.ts";

type Content = ResponseInputText | ResponseInputImage;

/** The provider stores nothing, so reasoning travels encrypted, and no item has an id that it would look up. */
export function buildRequest(request: ModelRequest, profile: ProviderProfile): ResponseCreateParamsStreaming {
  const { prefix, messages, settings } = request;
  const { effort, temperature, maxTokens, cacheKey } = optionsOf(request, profile);
  return {
    model: settings.model,
    stream: true,
    store: false,
    ...(effort && { reasoning: { effort, summary: "auto" }, include: ["reasoning.encrypted_content"] }),
    max_output_tokens: maxTokens,
    temperature,
    prompt_cache_key: cacheKey,
    instructions: prefix.system,
    tools: prefix.tools.map(({ name, description, inputSchema }) => {
      // Strict mode, the default, would make every optional field required.
      return { type: "function", name, description, parameters: { ...inputSchema, type: "object" }, strict: false };
    }),
    input: messages.flatMap((message) =>
      message.role === "user" ? userItems(message.parts, profile) : message.blocks.flatMap(itemsOf),
    ),
  };
}

function itemsOf(block: Block): ResponseInputItem[] {
  if (block.type === "text") {
    const phase = block.native?.phase as EasyInputMessage["phase"];
    // llama.cpp knows an assistant's message only by its type.
    return [{ type: "message", role: "assistant", content: block.text, phase }];
  }
  if (block.type === "tool_call") {
    return [{ type: "function_call", call_id: block.id, name: block.name, arguments: JSON.stringify(block.input) }];
  }
  return block.native?.type === "reasoning" ? [block.native as unknown as ResponseInputItem] : [];
}

function userItems(parts: UserPart[], quirks: Quirks): ResponseInputItem[] {
  const items: ResponseInputItem[] = [];
  const content: Content[] = [];
  for (const part of parts) {
    if (part.type === "text") content.push(textOf(part.text));
    else if (part.type === "image") content.push(imageOf(part.image, quirks));
    else {
      const images = part.images.map((image) => imageOf(image, quirks));
      const output = images.length > 0 ? [textOf(resultText(part)), ...images] : resultText(part);
      items.push({ type: "function_call_output", call_id: part.callId, output });
    }
  }
  return content.length > 0 ? [...items, { role: "user", content }] : items;
}

function textOf(text: string): Content {
  return { type: "input_text", text };
}

function imageOf(image: Image, { takesImages = true }: Quirks): Content {
  return takesImages ? { type: "input_image", image_url: dataUrl(image), detail: "auto" } : textOf(NO_IMAGES);
}
