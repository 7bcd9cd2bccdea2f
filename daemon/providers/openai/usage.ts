import type { Block, Usage } from "../../../protocol/content/content.ts";
import type { Message, ModelRequest, Reply } from "../common/provider.ts";
import { estimateTokens, messageTokens } from "../common/tokens.ts";

/** As both formats count: `prompt` includes what was read from the cache or written to it. */
export interface Counted {
  prompt: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

const WINDOW_STEP = 1024;

/** A reply as its stream gave it. */
export interface StreamedReply extends Pick<Reply, "blocks" | "stop" | "refusal" | "cutCallId"> {
  model?: string;
  counted?: Counted;
  warning?: string;
}

/** Completes the replies of one turn. What is wrong with a server is wrong in every round, and is said once. */
export function replyFinisher(): (streamed: StreamedReply, request: ModelRequest) => Reply {
  let hasWarned = false;
  return ({ model, counted, warning: own, ...reply }, request) => {
    const { usage, warning } = usageOf(counted, request, reply.blocks);
    const warnings = hasWarned ? [] : [warning, own].filter((each) => each !== undefined);
    hasWarned ||= warnings.length > 0;
    return { ...reply, model: model || request.settings.model, usage, warnings };
  };
}

/** The reply's usage, and what is wrong with it if anything is. */
function usageOf(
  counted: Counted | undefined,
  request: ModelRequest,
  blocks: Block[],
): { usage: Usage; warning?: string } {
  if (!counted?.prompt) {
    const output = messageTokens([{ role: "assistant", blocks }]);
    return {
      usage: { input: estimateTokens(request), output, cacheRead: 0, cacheWrite: 0, estimated: true },
      warning: "The server reported no usage, so tokens and cost are estimates.",
    };
  }
  const { prompt, ...rest } = counted;
  const usage = { input: Math.max(0, prompt - rest.cacheRead - rest.cacheWrite), ...rest };
  const sent = estimateTokens({ prefix: request.prefix, messages: request.messages.map(surelyCounted) });
  if (!wasCut(sent, prompt)) return { usage };
  const warning =
    `The server seems to have cut the prompt: about ${sent} tokens were sent and it counted ${prompt}. ` +
    "Raise its context window (for Ollama: OLLAMA_CONTEXT_LENGTH=65536 ollama serve), and set contextWindow to match.";
  return { usage, warning };
}

/** The estimate is rough, so the gap must be wide, unless the count is the size of a window or one less. */
function wasCut(sent: number, counted: number): boolean {
  const fillsWindow = (counted + 1) % WINDOW_STEP <= 1;
  return counted >= WINDOW_STEP && counted < sent * (fillsWindow ? 0.8 : 0.5);
}

/** Servers drop earlier thinking, and some count next to nothing for an image. */
function surelyCounted(message: Message): Message {
  if (message.role === "assistant") {
    return { ...message, blocks: message.blocks.filter(({ type }) => type === "text" || type === "tool_call") };
  }
  const texts = message.parts.filter((part) => part.type !== "image");
  return { ...message, parts: texts.map(({ text }) => ({ type: "text", text })) };
}
