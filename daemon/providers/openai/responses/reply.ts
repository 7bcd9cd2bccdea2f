import type { Block } from "../../../../protocol/content/content.ts";
import type { ReplyListener } from "../../common/provider.ts";
import { callBlock } from "../calls.ts";
import { errorInStream } from "../failure.ts";
import type { StreamedReply } from "../usage.ts";
import { type Item, type Outcome, StreamEvent } from "./event.ts";

const DELTA_KINDS = new Map<string, Parameters<ReplyListener["onDelta"]>[0]>([
  ["response.output_text.delta", "text"],
  ["response.reasoning_summary_text.delta", "thinking"],
  ["response.reasoning_text.delta", "thinking"],
  ["response.function_call_arguments.delta", "tool_input"],
]);

/** Deltas are only shown. The reply is made of whole items, which the last event lists again. */
export async function readReply(
  events: AsyncIterable<unknown>,
  onDelta: ReplyListener["onDelta"],
): Promise<StreamedReply | undefined> {
  const items = new Map<number, Item>();
  let reply: StreamedReply | undefined;
  for await (const raw of events) {
    const { type, output_index, summary_index, delta, item, response } = StreamEvent.parse(raw);
    const kind = DELTA_KINDS.get(type);
    if (item) items.set(output_index, item);
    if (kind) {
      onDelta(kind, delta ?? "", items.get(output_index)?.name ?? undefined);
    } else if (type === "response.output_item.added" && item?.name) {
      onDelta("tool_input", "", item.name);
    } else if (type === "response.reasoning_summary_part.added" && summary_index) {
      onDelta("thinking", "\n\n");
    } else if (type === "error" || type === "response.failed") {
      throw errorInStream(response ? response.error : raw);
    } else if (response && (type === "response.completed" || type === "response.incomplete")) {
      const output = response.output?.length ? response.output : [...items.values()];
      reply = { ...finish(output, response, type === "response.completed"), ...countsOf(response) };
    }
  }
  return reply;
}

function finish(items: Item[], outcome: Outcome, isComplete: boolean): StreamedReply {
  const refusal = items.flatMap((item) => item.content ?? []).find((part) => part.refusal)?.refusal;
  if (refusal || outcome.incomplete_details?.reason === "content_filter") {
    return {
      blocks: [],
      stop: "refusal",
      refusal: refusal ?? "the provider's filter stopped the reply (content_filter)",
    };
  }
  const blocks = items.flatMap((item) => canonical(item, !isComplete && item === items.at(-1)));
  if (isComplete) return { blocks, stop: "end" };
  const last = items.at(-1)?.type === "function_call" ? blocks.at(-1) : undefined;
  return { blocks, stop: "length", cutCallId: last?.type === "tool_call" ? last.id : undefined };
}

function canonical(item: Item, isCut: boolean): Block[] {
  const { type, content, phase, summary, encrypted_content } = item;
  switch (type) {
    case "message":
      return [{ type: "text", text: textOf(content, ""), native: phase ? { phase } : undefined }];
    case "reasoning": {
      const native = encrypted_content ? { type, summary: summary ?? [], encrypted_content } : undefined;
      return [{ type: "thinking", text: textOf(summary, "\n\n") || textOf(content, ""), native }];
    }
    case "function_call":
      return [callBlock({ id: item.call_id ?? "", name: item.name ?? "", json: item.arguments ?? "" }, isCut)];
    default:
      return [];
  }
}

function textOf(parts: Item["content"], separator: string): string {
  return (parts ?? []).map((part) => part.text ?? "").join(separator);
}

function countsOf({ model, usage }: Outcome): Pick<StreamedReply, "model" | "counted"> {
  const counted = {
    prompt: usage?.input_tokens ?? 0,
    output: usage?.output_tokens ?? 0,
    cacheRead: usage?.input_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage?.input_tokens_details?.cache_write_tokens ?? 0,
  };
  return { model: model ?? undefined, counted };
}
