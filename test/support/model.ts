import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { PromptCache } from "./anthropic-cache.ts";
import { anthropicWire, apiKeyOf, errorBody, modelList } from "./anthropic-wire.ts";
import { chatWire } from "./chat-wire.ts";
import type { Routes } from "./local-servers.ts";
import { ollamaWire } from "./ollama-wire.ts";
import { responsesWire } from "./responses-wire.ts";
import type { Conversation, Frame, Json, ModelRequest, Reply, Responder, Step, Wire } from "./script.ts";

/** A model server on loopback that says what a test tells it to, and refuses what the real API would refuse. */
export class ScriptedModel {
  /** Every request for a reply, refused ones too. */
  readonly requests: ModelRequest[] = [];
  /** Why requests were refused: a broken rule, or no reply left in the script. */
  readonly refusals: string[] = [];
  /** Keys that get a 401. */
  readonly rejectedKeys = new Set<string>();
  models = ["claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"];
  /** More fields for a model's entry in the list. */
  readonly descriptions: Record<string, Json> = {};
  /** The path of every request for the list or for one model. */
  readonly lookups: string[] = [];
  url = "";
  /** With these, it describes its models as a local server does. */
  routes: Routes | undefined;
  /** The list of models answers a rejected key too. */
  isListPublic = false;
  /** With one, usage follows the rules of Anthropic's cache, and requests that only warm it are answered. */
  cache: PromptCache | undefined;
  /** Without this, the Anthropic wire takes the schemas that llama.cpp refuses, as Anthropic itself does. */
  buildsGrammar = true;

  readonly #wires: Wire[] = [anthropicWire(this), chatWire(), responsesWire(), ollamaWire()];
  readonly #steps: Step[] = [];
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  #isBare = false;
  #responder: Responder | undefined;
  readonly #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error) => {
      // A client that is killed while it sends is no fault of the script.
      if (incoming.complete) this.refusals.push(`The script failed: ${error?.stack ?? error}`);
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, errorBody({ status: 400, message: `The script failed: ${error}` }));
    });
  });

  /** For benchmarks, a `bare` model neither referees nor keeps requests, so that it adds as little as it can. */
  static async start({ bare = false } = {}): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    model.#isBare = bare;
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${(model.#server.address() as AddressInfo).port}`;
    return model;
  }

  /** Queues replies, one for each request. */
  script(...steps: Step[]): void {
    this.#steps.push(...steps);
  }

  /** Answers whenever the queue is empty. */
  respond(responder: Responder): void {
    this.#responder = responder;
  }

  /** Waits for the request at this index of `requests`. */
  async request(index: number): Promise<ModelRequest> {
    for (;;) {
      const request = this.requests[index];
      if (request) return request;
      await once(this.#arrivals, "request");
    }
  }

  async nextRequest(): Promise<ModelRequest> {
    return (await once(this.#arrivals, "request"))[0];
  }

  get lastRequest(): ModelRequest {
    const request = this.requests.at(-1);
    if (!request) throw new Error("The model has had no request.");
    return request;
  }

  /** Returns the refusals and forgets them, for a test that expects some. */
  takeRefusals(): string[] {
    return this.refusals.splice(0);
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers } = incoming;
    const path = new URL(incoming.url ?? "/", this.url).pathname;
    const wire = this.#wires.find((candidate) => path.endsWith(candidate.path));
    const isRejected = this.rejectedKeys.has(apiKeyOf(headers) ?? "");
    const rejection = { status: 401, message: "invalid API key" };
    if (!wire && isRejected && !this.isListPublic) return sendJson(response, 401, errorBody(rejection));
    if (!wire) return this.#describeModels(path, incoming, response);

    const closed = new Promise<void>((resolve) => response.on("close", resolve));
    const body = await json(incoming);
    const request = { ...withSituationApart(wire.read(body, headers)), path, headers, body, closed };
    if (!this.#isBare) this.requests.push(request);
    this.#arrivals.emit("request", request);

    if (this.cache && body.max_tokens === 0 && !wire.referee(request))
      return sendJson(response, 200, this.cache.warm(body));
    const lookup = this.cache?.lookUp(body);
    const reply = isRejected ? { error: rejection } : await this.#replyTo(request, wire);
    await reply.hold;
    if (!reply.error) {
      const usage = { ...lookup?.beginResponse(), ...reply.usage };
      return sendStream(response, wire.stream({ ...reply, usage }, request), reply, wire);
    }
    const { status = 500 } = reply.error;
    sendJson(response, status, reply.error.body ?? wire.errorBody({ ...reply.error, status }), reply.error.headers);
  }

  async #replyTo(request: ModelRequest, wire: Wire): Promise<Reply> {
    const fault = this.#isBare ? undefined : wire.referee(request);
    const step = fault ? undefined : (this.#steps.shift() ?? this.#responder);
    if (step === undefined) {
      const message = fault ?? `The script has no reply for request ${this.requests.length}.`;
      this.refusals.push(message);
      return { error: { status: 400, message } };
    }
    const reply = typeof step === "function" ? await step(request) : step;
    return typeof reply === "string" ? { text: reply } : reply;
  }

  async #describeModels(path: string, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const list = modelList(this.models);
    for (const model of list.data) Object.assign(model, this.descriptions[model.id]);
    this.lookups.push(path);
    const one = list.data.find((model: Json) => path.endsWith(`/v1/models/${model.id}`));
    const own = this.routes?.(path, incoming.method === "POST" ? await json(incoming) : undefined);
    const found = own ?? (path.endsWith("/v1/models") ? list : one);
    sendJson(response, found ? 200 : 404, found ?? errorBody({ status: 404, message: `Not found: ${path}` }));
  }
}

function sendJson(response: ServerResponse, status: number, body: Json, headers: Record<string, string> = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

async function sendStream(response: ServerResponse, frames: Frame[], reply: Reply, wire: Wire): Promise<void> {
  const write = (part: Frame[]) =>
    new Promise((resolve) => response.write(part.map((frame) => frame.text).join(""), resolve));
  const deltas = reply.cutAfter ?? reply.resetAfter ?? reply.hangAfter;
  const split = deltas === undefined ? frames.length : endOfDeltas(frames, deltas);

  response.writeHead(200, { "content-type": wire.contentType ?? "text/event-stream" });
  const first = frames.slice(0, split);
  for (const part of reply.pauseMs ? first.map((frame) => [frame]) : [first]) {
    if (response.destroyed) return;
    if (part[0]?.isDelta) reply.onDelta?.();
    await write(part);
    if (reply.pauseMs) await sleep(reply.pauseMs);
  }
  if (reply.resetAfter !== undefined) response.destroy();
  else if (reply.hangAfter === undefined) response.end();
  else if (reply.resume) {
    await reply.resume;
    await write(frames.slice(split));
    response.end();
  }
}

/** How many frames it takes to send this many deltas. The frame that opens the stream is always sent. */
function endOfDeltas(frames: Frame[], count: number): number {
  if (count === 0) return 1;
  const end = frames.flatMap((frame, index) => (frame.isDelta ? [index + 1] : []))[count - 1];
  if (end === undefined) throw new Error(`The reply has fewer than ${count} deltas.`);
  return end;
}

const SITUATION = /\n*<hearth-notice>\n(Today is .*?)\n<\/hearth-notice>/gs;

/** Every session is told its situation, so a test of anything else need not expect that notice. */
function withSituationApart(conversation: Conversation): Conversation & Pick<ModelRequest, "situations"> {
  const { userTexts, lastText } = conversation;
  const without = (text: string) => (text.search(SITUATION) === -1 ? text : text.replace(SITUATION, "").trimStart());
  return {
    ...conversation,
    situations: userTexts.flatMap((text) => [...text.matchAll(SITUATION)].map(([, told = ""]) => told)),
    userTexts: userTexts.map(without).filter(Boolean),
    lastText: without(lastText),
  };
}
