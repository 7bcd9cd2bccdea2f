// Anthropic's streaming Messages API, as the SDK reads it.
import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { blocksOf, isResult, type Message, messagesOf, refusalOf, signThinking } from "./anthropic-referee.ts";
import type { Conversation, Frame, Json, Reply, ScriptedCall, ScriptedError, Wire } from "./script.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export function anthropicWire(server = { buildsGrammar: true }): Wire {
  let paused = false;
  const containers = new Map<string, number>();
  return {
    path: "/v1/messages",
    read,
    errorBody,
    referee: ({ body, headers }) =>
      refusalOf(body, { headers, paused, containers, buildsGrammar: server.buildsGrammar }),
    stream(reply, { body }) {
      paused = reply.stop === "pause_turn" || (paused && body.messages.at(-1).role === "assistant" && isCut(reply));
      if (reply.container) containers.set(reply.container.id, Date.parse(reply.container.expires_at));
      return (reply.events ?? [...eventsOf(reply, body)]).map(frameOf);
    },
  };
}

function isCut(reply: Reply): boolean {
  return (reply.streamError ?? reply.cutAfter ?? reply.resetAfter ?? reply.hangAfter) !== undefined;
}

export function modelList(ids: string[]): Json {
  const data = ids.map((id) => ({
    type: "model",
    id,
    display_name: id,
    created_at: "2026-01-01T00:00:00Z",
    max_input_tokens: 1_000_000,
    max_tokens: 128_000,
    capabilities: null,
  }));
  return { data, has_more: false, first_id: ids[0], last_id: ids.at(-1) };
}

export function apiKeyOf(headers: IncomingHttpHeaders): string | undefined {
  return headers.authorization?.replace(/^Bearer /, "") ?? headers["x-api-key"]?.toString();
}

export function errorBody({ status = 529, type, message = "A scripted error", details }: ScriptedError): Json {
  return { type: "error", error: { type: type ?? ERROR_TYPES[status] ?? "api_error", message, ...details } };
}

function read(body: Json, headers: IncomingHttpHeaders): Conversation {
  const messages = messagesOf(body);
  const all = messages.filter((message) => message.role !== "assistant");
  const latest = messages.slice(messages.findLastIndex((message) => message.role === "assistant") + 1);
  return {
    model: body.model,
    apiKey: apiKeyOf(headers),
    system: textsOf(body.system).join("\n"),
    tools: (body.tools ?? []).map((tool: Json) => tool.name),
    userTexts: all.flatMap((message) => textsOf(message.content)),
    results: resultsOf(all),
    lastResults: resultsOf(latest),
    lastText: latest.flatMap((message) => textsOf(message.content)).join("\n"),
  };
}

function textsOf(content: Json): string[] {
  return blocksOf(content).flatMap((block) => (block.type === "text" ? [block.text] : []));
}

function resultsOf(messages: Message[]): Conversation["results"] {
  return messages
    .flatMap((message) => message.content.filter(isResult))
    .map((block) => ({ id: block.tool_use_id, ok: !block.is_error, text: textsOf(block.content).join("\n") }));
}

function frameOf(event: Json): Frame {
  const isDelta = event.type === "content_block_delta" && event.delta.type !== "signature_delta";
  return { text: `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`, isDelta };
}

function* eventsOf(reply: Reply, body: Json): Generator<Json> {
  const { input = 100, output = 20, cacheRead = 0, cacheWrite = 0 } = reply.usage ?? {};
  const usage = { input_tokens: input, cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite };
  const message = { id: newId("msg"), type: "message", role: "assistant", model: reply.model ?? body.model };
  yield {
    type: "message_start",
    message: { ...message, content: [], stop_reason: null, stop_details: null, usage: { ...usage, output_tokens: 1 } },
  };
  for (const [index, { start, deltas }] of [...contentOf(reply, body)].entries()) {
    yield { type: "content_block_start", index, content_block: start };
    for (const delta of deltas) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  if (reply.streamError) {
    yield errorBody(reply.streamError);
    return;
  }
  const stop = reply.stop ?? (reply.calls?.length ? "tool_use" : "end_turn");
  yield {
    type: "message_delta",
    delta: {
      stop_reason: stop,
      stop_sequence: null,
      stop_details: reply.stopDetails ?? null,
      container: reply.container ?? null,
    },
    usage: { ...usage, output_tokens: output, iterations: reply.iterations ?? null },
  };
  yield { type: "message_stop" };
}

interface StreamedBlock {
  start: Json;
  deltas: Json[];
}

function* contentOf(reply: Reply, body: Json): Generator<StreamedBlock> {
  const earlier: Json[] = [];
  const think = (parts: string[]): StreamedBlock => {
    const signature = signThinking(body, parts.join(""), earlier);
    earlier.push({ type: "thinking", thinking: parts.join(""), signature });
    return {
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [
        ...parts.map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature },
      ],
    };
  };
  if (reply.thinking !== undefined) yield think([reply.thinking].flat());
  earlier.push(...(reply.native ?? []));
  for (const start of reply.native ?? []) yield { start, deltas: [] };
  if (reply.text !== undefined) {
    const deltas = [reply.text].flat().map((text) => ({ type: "text_delta", text }));
    yield { start: { type: "text", text: "" }, deltas };
    earlier.push({ type: "text", text: [reply.text].flat().join("") });
  }
  if (reply.note !== undefined) yield think([reply.note]);
  yield* (reply.calls ?? []).map(callBlock);
}

/** A call's input is two deltas, since a client has to join them. */
function callBlock({ tool, input = {}, rawInput = JSON.stringify(input), id }: ScriptedCall): StreamedBlock {
  const middle = Math.floor(rawInput.length / 2);
  const halves = [rawInput.slice(0, middle), rawInput.slice(middle)];
  return {
    start: { type: "tool_use", id: id ?? newId("toolu"), name: tool, input: {}, caller: { type: "direct" } },
    deltas: halves.map((half) => ({ type: "input_json_delta", partial_json: half })),
  };
}

function newId(kind: string): string {
  return `${kind}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
}
