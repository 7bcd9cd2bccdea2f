import type { Block, JsonObject } from "../../../../protocol/content/content.ts";
import type { Quirks } from "../../../../protocol/settings/provider-profile.ts";
import { ModelError, type ReplyListener } from "../../common/provider.ts";
import { OLLAMA_CUTS } from "../../local/address.ts";
import { callBlock, lostCall } from "../calls.ts";
import { errorInStream } from "../failure.ts";
import type { Counted, StreamedReply } from "../usage.ts";
import { Chunk, type ChunkUsage } from "./chunk.ts";
import { addCallFragment, addDetailFragment, type OpenCall } from "./fragments.ts";

interface Draft {
  text: string;
  thinking: string;
  refusal: string;
  details: JsonObject[];
  calls: OpenCall[];
}

export async function readReply(
  events: AsyncIterable<unknown>,
  onDelta: ReplyListener["onDelta"],
  quirks: Quirks,
): Promise<StreamedReply | undefined> {
  const draft: Draft = { text: "", thinking: "", refusal: "", details: [], calls: [] };
  let model: string | undefined;
  let finishReason: string | undefined;
  let usage: ChunkUsage | undefined;
  let isOllama = false;
  for await (const event of events) {
    if (Array.isArray(event)) throw errorInStream(event);
    const chunk = Chunk.parse(event);
    const { delta, finish_reason, error } = chunk.choices?.[0] ?? {};
    if (error) throw errorInStream(error);
    model = chunk.model || model;
    isOllama ||= chunk.system_fingerprint === "fp_ollama";
    finishReason = finish_reason || finishReason;
    usage = chunk.usage ?? chunk.x_groq?.usage ?? usage;
    if (!delta) continue;

    const pieces = {
      thinking: delta.reasoning_content || delta.reasoning || delta.content?.thinking,
      text: delta.content?.text,
    };
    for (const kind of ["thinking", "text"] as const) {
      draft[kind] += pieces[kind] ?? "";
      if (pieces[kind]) onDelta(kind, pieces[kind]);
    }
    draft.refusal += delta.refusal ?? "";
    for (const fragment of delta.reasoning_details ?? []) addDetailFragment(draft.details, fragment);
    for (const fragment of delta.tool_calls ?? []) {
      onDelta("tool_input", fragment.function?.arguments ?? "", addCallFragment(draft.calls, fragment).name);
    }
  }
  if (!finishReason) return undefined;
  const warning = isOllama ? OLLAMA_CUTS : undefined;
  return { model, warning, counted: usage && countedOf(usage), ...finish(draft, finishReason, quirks) };
}

function finish({ text, thinking, refusal, details, calls }: Draft, reason: string, quirks: Quirks): StreamedReply {
  if (reason === "error" || reason === "abort" || reason === "insufficient_system_resource") {
    throw new ModelError("transient", `The server gave up on the reply (${reason}).`);
  }
  // Gemini adds a cause to these two, as in `content_filter: SAFETY`.
  if (reason.startsWith("function_call_filter")) {
    return { blocks: [lostCall(`the server said ${reason}`)], stop: "end" };
  }
  if (refusal || reason.startsWith("content_filter")) {
    return { blocks: [], stop: "refusal", refusal: refusal || `the provider's filter stopped the reply (${reason})` };
  }

  const stop = reason === "length" ? "length" : reason === "model_length" ? "context" : "end";
  const blocks: Block[] = [];
  if (thinking || details.length > 0) {
    // Only thinking that has `native` is sent back.
    const plain = quirks.returnReasoning ? {} : undefined;
    blocks.push({
      type: "thinking",
      text: thinking,
      native: details.length > 0 ? { reasoning_details: details } : plain,
    });
  }
  if (text) blocks.push({ type: "text", text });
  const callBlocks = calls.map((call) => callBlock(call, stop !== "end" && call === calls.at(-1)));
  return { blocks: [...blocks, ...callBlocks], stop, cutCallId: stop === "end" ? undefined : callBlocks.at(-1)?.id };
}

function countedOf(usage: ChunkUsage): Counted {
  const prompt = usage.prompt_tokens ?? 0;
  return {
    prompt,
    // Gemini bills thinking as output, but counts it only in the total.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - prompt),
    cacheRead: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    cacheWrite: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
  };
}
