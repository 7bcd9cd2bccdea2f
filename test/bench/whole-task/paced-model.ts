// A model server that takes its time as a real one does, and notes when it was at work.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropicWire, modelList } from "../../support/anthropic-wire.ts";
import { responsesWire } from "../../support/responses-wire.ts";
import type { Conversation, Json, ModelRequest, Reply } from "../../support/script.ts";
import { now, type Span } from "./spans.ts";

export const FIRST_TOKEN_MS = 600;
export const TOKENS_A_SECOND = 100;
const TOKENS_A_DELTA = 3;
const MODELS = modelList(["claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"]);
const WIRES = [anthropicWire(), responsesWire()];

/** `tokens` has the length of the text, or of each call. */
export type PacedReply = Reply & { tokens: number[] };

export class PacedModel {
  url = "";
  /** From when each request had arrived whole until its reply had been sent. */
  spans: Span[] = [];
  failure: unknown;
  respond: (conversation: Conversation) => PacedReply;
  readonly #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error) => {
      this.failure ??= error;
      response.writeHead(400).end(JSON.stringify({ error: { message: String(error) } }));
    });
  });

  static async start(): Promise<PacedModel> {
    const model = new PacedModel();
    // Node would close a connection during a test run, which a provider does not.
    model.#server.keepAliveTimeout = 60_000;
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${(model.#server.address() as AddressInfo).port}`;
    return model;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(incoming.url, this.url);
    const wire = WIRES.find(({ path }) => pathname.endsWith(path));
    if (!wire) {
      const found = MODELS.data.find(({ id }) => pathname.endsWith(`/models/${id}`));
      response.writeHead(found ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(found ?? {}));
      return;
    }
    const body: Json = await json(incoming);
    const from = now();
    const reply = this.respond(wire.read(body, incoming.headers));
    const frames = wire.stream(reply, { body } as ModelRequest);
    const events = frames.map(({ text }) => JSON.parse(text.slice(text.indexOf("data: ") + "data: ".length)));
    let due = from + FIRST_TOKEN_MS;
    await sleep(due - now());
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const { event, tokens } of paced(withFreeformPatches(events), reply.tokens)) {
      due += (tokens * 1000) / TOKENS_A_SECOND;
      if (tokens > 0) await sleep(Math.max(0, due - now()));
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
    this.spans.push({ from, to: now() });
  }
}

/** Cuts the deltas of each block into ones of a few tokens. What closes a block or the reply follows with no wait. */
function* paced(events: Json[], lengths: number[]): Generator<{ event: Json; tokens: number }> {
  const blockOf = (event: Json) => (event.type.endsWith("delta") ? (event.index ?? event.output_index) : undefined);
  for (const event of events) {
    const block = blockOf(event);
    if (block === undefined) {
      yield { event, tokens: 0 };
      continue;
    }
    const tokens = lengths[block] / events.filter((other) => blockOf(other) === block).length;
    const count = Math.ceil(tokens / TOKENS_A_DELTA);
    const field = ["text", "partial_json"].find((name) => event.delta[name] !== undefined);
    const text: string = field ? event.delta[field] : event.delta;
    for (let index = 0; index < count; index++) {
      const piece = text.slice((text.length * index) / count, (text.length * (index + 1)) / count);
      yield { event: { ...event, delta: field ? { ...event.delta, [field]: piece } : piece }, tokens: tokens / count };
    }
  }
}

/** Codex offers `apply_patch` as a custom tool, whose input is plain text. */
function withFreeformPatches(events: Json[]): Json[] {
  const patches = new Set(events.filter(({ item }) => item?.name === "apply_patch").map(({ item }) => item.id));
  const freeform = (_: string, value: Json) => {
    if (patches.has(value?.item_id)) return { ...value, type: "response.custom_tool_call_input.delta" };
    if (!patches.has(value?.id)) return value;
    return { ...value, type: "custom_tool_call", input: value.arguments, arguments: undefined };
  };
  return JSON.parse(JSON.stringify(events, freeform));
}
