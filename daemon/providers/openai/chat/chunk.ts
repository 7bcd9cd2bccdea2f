// One event of a chat stream, as loosely as servers write it.
import * as z from "zod";
import { JsonObject } from "../../../../protocol/content/content.ts";

const text = z.string().nullish();
const count = z.number().nullish();

const CallFragment = z.object({
  index: count,
  id: z.union([z.string(), z.number().transform(String)]).nullish(),
  function: z
    .object({ name: text, arguments: z.union([z.string(), JsonObject.transform((o) => JSON.stringify(o))]).nullish() })
    .nullish(),
  extra_content: JsonObject.nullish(),
});
export type CallFragment = z.infer<typeof CallFragment>;

const Texts = z.union([z.string(), z.array(z.object({ text })).transform(joined)]).nullish();

/** Mistral's reasoning models send a list of parts, whose thinking is a list again. */
const Content = z.union([
  z.string().transform((whole) => ({ text: whole, thinking: "" })),
  z.array(z.object({ text, thinking: Texts })).transform((parts) => ({
    text: joined(parts),
    thinking: parts.map((part) => part.thinking ?? "").join(""),
  })),
]);

function joined(parts: { text?: string | null }[]): string {
  return parts.map((part) => part.text ?? "").join("");
}

const Delta = z.object({
  content: Content.nullish(),
  refusal: text,
  reasoning: text,
  reasoning_content: text,
  reasoning_details: z.array(JsonObject).nullish(),
  tool_calls: z.array(CallFragment).nullish(),
});

const ChunkUsage = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
  prompt_cache_hit_tokens: count,
});
export type ChunkUsage = z.infer<typeof ChunkUsage>;

export const Chunk = z.object({
  model: text,
  system_fingerprint: text,
  choices: z.array(z.object({ delta: Delta.nullish(), finish_reason: text, error: JsonObject.nullish() })).nullish(),
  usage: ChunkUsage.nullish(),
  x_groq: z.object({ usage: ChunkUsage.nullish() }).nullish(),
});
