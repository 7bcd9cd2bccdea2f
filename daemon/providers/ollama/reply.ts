import * as z from "zod";
import { type Block, JsonObject } from "../../../protocol/content/content.ts";
import { kindOfStatus, saysOverflow } from "../common/http-failure.ts";
import { ModelError, type ReplyListener } from "../common/provider.ts";
import { callBlock, lostCall } from "../openai/calls.ts";
import type { StreamedReply } from "../openai/usage.ts";

const Call = z.object({
  id: z.string().default(""),
  function: z.object({ name: z.string(), arguments: JsonObject.nullish() }),
});
const Line = z.object({
  error: z.string().optional(),
  message: z
    .object({ content: z.string().optional(), thinking: z.string().optional(), tool_calls: z.array(Call).nullish() })
    .optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
});

/** Ollama's errors have a status or none, and a wording, but no code. */
const UNREADABLE_CALL = /pars\w{1,5} tool call|XML syntax error/i;
const NO_MEMORY = /requires more system memory|out of memory|unable to allocate/i;

/** Ollama reports a call that it cannot read as an error. Asking again would change nothing, so the model is told. */
export function replyInError(said: string): StreamedReply | undefined {
  return UNREADABLE_CALL.test(said) && !saysOverflow(said) ? { blocks: [lostCall(said)], stop: "end" } : undefined;
}

export function failureOf(host: string, said: string, status?: number): ModelError {
  const message = `${host} answered ${status ?? "with an error"}: ${said.slice(0, 1000)}`;
  if (saysOverflow(said)) return new ModelError("overflow", message);
  if (!NO_MEMORY.test(said)) return new ModelError(status ? kindOfStatus(status) : "transient", message);
  const wayOut = "A smaller window needs less: hearth config set providers.ollama.contextWindow 16384";
  return Object.assign(new ModelError("fatal", message), { wayOut });
}

/** Reads one JSON object a line. Resolves with nothing if the stream ends before the reply does. */
export async function readReply(
  lines: AsyncIterable<string>,
  host: string,
  onDelta: ReplyListener["onDelta"],
): Promise<StreamedReply | undefined> {
  const said = { thinking: "", text: "" };
  const calls: Block[] = [];
  let last: z.infer<typeof Line> | undefined;
  for await (const text of lines) {
    if (!text.trim()) continue;
    last = Line.parse(JSON.parse(text));
    const lost = last.error && replyInError(last.error);
    if (lost) return lost;
    if (last.error) throw failureOf(host, last.error);
    const pieces = { thinking: last.message?.thinking, text: last.message?.content };
    for (const kind of ["thinking", "text"] as const) {
      said[kind] += pieces[kind] ?? "";
      if (pieces[kind]) onDelta(kind, pieces[kind]);
    }
    // Ollama sends a call only once it is whole, so none is ever cut.
    for (const { id, function: call } of last.message?.tool_calls ?? []) {
      const json = JSON.stringify(call.arguments ?? {});
      onDelta("tool_input", json, call.name);
      calls.push(callBlock({ id, name: call.name, json }, false));
    }
  }
  if (!last?.done) return undefined;
  const blocks: Block[] = [];
  // Only thinking that has `native` is sent back.
  if (said.thinking) blocks.push({ type: "thinking", text: said.thinking, native: {} });
  if (said.text) blocks.push({ type: "text", text: said.text });
  return {
    blocks: [...blocks, ...calls],
    stop: last.done_reason === "length" ? "length" : "end",
    counted: { prompt: last.prompt_eval_count, output: last.eval_count, cacheRead: 0, cacheWrite: 0 },
  };
}
