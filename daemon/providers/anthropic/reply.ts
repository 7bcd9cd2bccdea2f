import type {
  BetaContentBlock,
  BetaMessage,
  BetaRawContentBlockDelta,
  BetaRawMessageStreamEvent,
  BetaStopReason,
} from "@anthropic-ai/sdk/resources/beta/messages/messages";
import type { Block, JsonObject } from "../../../protocol/content/content.ts";
import { handOverNotice } from "../common/fallbacks.ts";
import { ModelError, type Reply, type ReplyListener } from "../common/provider.ts";
import { parseToolInput, whyUnreadable } from "../common/tool-input.ts";
import { NoteStream } from "./notes.ts";
import { countedOf, readIterations } from "./usage.ts";

interface OpenBlock {
  block: BetaContentBlock;
  json: string;
  isNote?: boolean;
}

const STOPS: Partial<Record<BetaStopReason, Reply["stop"]>> = {
  pause_turn: "pause",
  max_tokens: "length",
  server_timeout: "length",
  model_context_window_exceeded: "context",
  refusal: "refusal",
};

/** Reads the raw stream, because the SDK's own helper would complete a cut tool input into one that looks valid. */
export async function readReply(
  stream: AsyncIterable<BetaRawMessageStreamEvent>,
  listener: ReplyListener,
  hasNotes: boolean,
): Promise<Reply> {
  const notes = hasNotes ? new NoteStream(listener.onDelta) : undefined;
  try {
    return await readEvents(stream, { ...listener, onDelta: notes?.onDelta ?? listener.onDelta }, notes);
  } finally {
    notes?.release(false);
  }
}

async function readEvents(
  stream: AsyncIterable<BetaRawMessageStreamEvent>,
  { onDelta, onCounted }: ReplyListener,
  notes: NoteStream | undefined,
): Promise<Reply> {
  const blocks: OpenBlock[] = [];
  let message: BetaMessage | undefined;
  let isWhole = false;
  for await (const event of stream) {
    if (event.type === "message_start") {
      message = event.message;
      onCounted?.(countedOf(message));
    } else if (event.type === "content_block_start") {
      blocks[event.index] = begin(event.content_block, blocks.at(-1), onDelta, notes);
    } else if (event.type === "content_block_delta") {
      const open = blocks[event.index];
      if (open) extend(open, event.delta, onDelta);
    } else if (event.type === "message_delta" && message) {
      const counted = Object.entries(event.usage ?? {}).filter(([, value]) => value !== null);
      const container = event.delta.container ?? message.container;
      Object.assign(message, event.delta, { container, usage: { ...message.usage, ...Object.fromEntries(counted) } });
      onCounted?.(countedOf(message));
    } else if (event.type === "message_stop") {
      isWhole = true;
    }
  }
  if (!message || !isWhole) throw new ModelError("transient", "The reply broke off before its end.");
  return finish(message, blocks.filter(Boolean));
}

function begin(
  block: BetaContentBlock,
  previous: OpenBlock | undefined,
  onDelta: ReplyListener["onDelta"],
  notes: NoteStream | undefined,
): OpenBlock {
  const isCall = block.type === "tool_use" || block.type === "server_tool_use";
  if (previous) previous.isNote = notes?.release(isCall);
  if (isCall) onDelta("tool_input", "", block.name);
  else if (notes && block.type === "thinking") onDelta("thinking", "");
  return { block, json: "" };
}

function extend(open: OpenBlock, delta: BetaRawContentBlockDelta, onDelta: ReplyListener["onDelta"]): void {
  const { block } = open;
  if (delta.type === "text_delta" && block.type === "text") {
    block.text += delta.text;
    onDelta("text", delta.text);
  } else if (delta.type === "citations_delta" && block.type === "text") {
    block.citations = [...(block.citations ?? []), delta.citation];
  } else if (delta.type === "thinking_delta" && block.type === "thinking") {
    block.thinking += delta.thinking;
    onDelta("thinking", delta.thinking);
  } else if (delta.type === "signature_delta" && block.type === "thinking") {
    block.signature = delta.signature;
  } else if (delta.type === "input_json_delta" && "name" in block) {
    open.json += delta.partial_json;
    onDelta("tool_input", delta.partial_json, block.name);
  }
}

function finish(message: BetaMessage, all: OpenBlock[]): Reply {
  if (message.stop_reason === "schema_enforcement_failed") {
    throw new ModelError("malformed", "The model's reply did not fit its tools' schemas.");
  }
  const stop = STOPS[message.stop_reason ?? "end_turn"] ?? "end";
  // Of what a model wrote before it handed over to a fallback, only the text may be acted on or sent back.
  const handOver = all.findLastIndex(({ block }) => block.type === "fallback");
  const kept = all.flatMap((open, index): OpenBlock[] => {
    if (index >= handOver || open.block.type === "text") return [open];
    // A note has been shown, so it stays. Without its signature it is not sent back.
    return open.isNote && open.block.type === "thinking" ? [{ ...open, block: { ...open.block, signature: "" } }] : [];
  });
  const cut = stop === "end" || stop === "pause" ? undefined : kept.at(-1)?.block;
  const handOvers = all.map(({ block }) => block).filter((block) => block.type === "fallback");
  const model = handOvers.at(-1)?.to.model ?? message.model;
  const { stop_details: details, container } = message;
  return {
    ...countedOf(message),
    ...readIterations(message, model, handOvers),
    model,
    container: container ? { id: container.id, expiresAt: Date.parse(container.expires_at) || 0 } : undefined,
    blocks: kept.flatMap((open) => canonical(open, open.block === cut)),
    stop,
    refusal: details?.type === "refusal" ? (details.explanation ?? details.category ?? undefined) : undefined,
    warnings: handOvers.map(({ from, to, trigger }) => handOverNotice(from.model, to.model, trigger?.category)),
    cutCallId: cut?.type === "tool_use" ? cut.id : undefined,
  };
}

/** The provider answers its own tools' calls, so there is no result in which to tell the model. */
function serverInput(tool: string, json: string): JsonObject {
  const input = parseToolInput(json);
  if (whyUnreadable(input) === undefined) return input;
  throw new ModelError("malformed", `The model's input for ${tool} was not a JSON object.`);
}

function canonical({ block, json, isNote }: OpenBlock, isCut: boolean): Block[] {
  switch (block.type) {
    case "text":
      return [
        {
          type: "text",
          text: block.text,
          native: block.citations?.length ? { citations: block.citations } : undefined,
        },
      ];
    case "thinking":
      return [
        {
          type: "thinking",
          text: block.thinking,
          native: block.signature ? { signature: block.signature } : undefined,
          ...(isNote && { progress: true as const }),
        },
      ];
    case "tool_use": {
      const input = isCut ? {} : parseToolInput(json || JSON.stringify(block.input ?? {}));
      return [{ type: "tool_call", id: block.id, name: block.name, input }];
    }
    case "server_tool_use":
      return isCut
        ? []
        : [{ type: "native", native: { ...block, ...(json && { input: serverInput(block.name, json) }) } }];
    default:
      return [{ type: "native", native: { ...block } }];
  }
}
