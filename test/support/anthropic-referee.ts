// The rules by which Anthropic's Messages API answers 400.
import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { imageDimensionsFromData } from "image-dimensions";
import { grammarFaults } from "./schema-referee.ts";
import type { Json } from "./script.ts";

export interface Message {
  role: string;
  content: Json[];
}

export function blocksOf(content: Json): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

/** The API reads neighbouring messages of one role as a single message. */
export function messagesOf(body: Json): Message[] {
  const merged: Message[] = [];
  for (const { role, content } of body.messages ?? []) {
    const last = merged.at(-1);
    if (last && last.role === role) last.content.push(...blocksOf(content));
    else merged.push({ role, content: [...blocksOf(content)] });
  }
  return merged;
}

/** A running hash of a request, which leaves out cache marks and the order of keys. */
class Prefix {
  readonly #hash = createHash("sha256");

  constructor(body: Json) {
    this.add("tools", body.tools ?? []);
    this.add("system", blocksOf(body.system));
  }

  add(role: string, part: Json): void {
    this.#hash.update(JSON.stringify([role, part], canonical));
  }

  sign(thinking: string): string {
    return this.#hash.copy().update(thinking).digest("base64");
  }
}

export function canonical(key: string, value: Json): Json {
  if (key === "cache_control") return undefined;
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The signature for thinking that follows the `earlier` blocks of the reply to this request. */
export function signThinking(body: Json, thinking: string, earlier: Json[] = []): string {
  const prefix = new Prefix(body);
  for (const { role, content } of messagesOf(body)) {
    for (const block of content) prefix.add(role, block);
  }
  for (const block of earlier) prefix.add("assistant", block);
  return prefix.sign(thinking);
}

/** What the rules need besides the request's body. */
export interface Circumstances {
  headers: IncomingHttpHeaders;
  /** A reply has ended in `pause_turn`. */
  paused: boolean;
  /** When each container that the server has named expires, by its id. */
  containers: Map<string, number>;
  /** The server builds a grammar from the tools' schemas, as llama.cpp does and Anthropic does not. */
  buildsGrammar: boolean;
}

/** The first rule that the request breaks. */
export function refusalOf(
  body: Json,
  { headers = {}, paused = false, containers = new Map(), buildsGrammar = true }: Partial<Circumstances> = {},
): string | undefined {
  const messages = messagesOf(body);
  const [first] = [
    ...parameterFaults(body),
    ...(buildsGrammar ? (body.tools ?? []).flatMap((tool: Json) => [...grammarFaults(tool.input_schema)]) : []),
    ...headerFaults(body, headers),
    ...modelFaults(body),
    ...imageFaults(body),
    ...containerFaults(body, containers),
    ...textFaults(body),
    ...orderFaults(messages, paused),
    ...callFaults(messages),
    ...serverCallFaults(messages),
    ...thinkingFaults(body, messages),
  ];
  return first;
}

function* parameterFaults(body: Json): Generator<string> {
  for (const name of ["model", "max_tokens"]) {
    if (body[name] === undefined) yield `${name}: Field required`;
  }
  for (const name of ["temperature", "top_p", "top_k"]) {
    if (name in body) yield `${name}: Extra inputs are not permitted`;
  }
  const names = (body.tools ?? []).map((tool: Json) => tool.name);
  if (new Set(names).size < names.length) yield "tools: Tool names must be unique.";
  const marks = [body, ...(body.tools ?? []), ...allBlocks(body)].filter((part) => part.cache_control).length;
  if (marks > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${marks}.`;
}

function* headerFaults(body: Json, headers: IncomingHttpHeaders): Generator<string> {
  // Stricter than the documentation, which only asks for one of the two.
  if (headers.authorization === `Bearer ${headers["x-api-key"]}`) yield "Send the key in one header, not in two.";
  // Bedrock takes the betas in the body.
  const betas = String(body.anthropic_beta ?? headers["anthropic-beta"]);
  if (body.thinking?.display === "updates" && !betas.includes("thinking-display-updates-2026-08-18")) {
    yield "thinking.adaptive.display: Input should be 'summarized' or 'omitted'";
  }
  if (body.fallbacks && !betas.includes("server-side-fallback-")) yield "fallbacks: Extra inputs are not permitted";
}

/** The models before 4.6, which have a window of 200,000 tokens. */
const OLDER_MODEL = /claude-(3|4[-.]5|(haiku|sonnet|opus)-4([-.][015]\b|[-@]\d{8}|$))/;

function* modelFaults({ model, thinking }: Json): Generator<string> {
  if (thinking?.type === "adaptive" && OLDER_MODEL.test(model))
    yield "adaptive thinking is not supported on this model";
}

function* imageFaults(body: Json): Generator<string> {
  const images = allBlocks(body).filter((block) => block.type === "image");
  const most = OLDER_MODEL.test(body.model) ? 100 : 600;
  if (images.length > most) yield `too much media: ${images.length} images > ${most}`;
  const longest = images.length > 20 ? 2000 : 8000;
  for (const { source } of images) {
    const { width = 0, height = 0 } = imageDimensionsFromData(Buffer.from(source.data ?? "", "base64")) ?? {};
    if (Math.max(width, height) > longest) yield `image dimensions exceed max allowed size: ${longest} pixels`;
  }
}

/** Code that the server has begun can go on only in its container, and only while that lasts. */
function* containerFaults(body: Json, containers: Circumstances["containers"]): Generator<string> {
  if (body.container) {
    if ((containers.get(body.container) ?? 0) <= Date.now()) yield `container: ${body.container} has expired`;
    return;
  }
  const blocks = allBlocks(body);
  const isPending = ({ type, name, id }: Json) =>
    type === "server_tool_use" && name === "code_execution" && !blocks.some((block) => block.tool_use_id === id);
  if (blocks.some(isPending)) {
    yield "container_id is required when there are pending tool uses generated by code execution with tools.";
  }
}

function allBlocks(body: Json): Json[] {
  const blocks = messagesOf(body).flatMap((message) => message.content);
  const inResults = blocks.filter(isResult).flatMap((result) => (result.content ? blocksOf(result.content) : []));
  return [...blocksOf(body.system || []), ...blocks, ...inResults];
}

function* textFaults(body: Json): Generator<string> {
  if (hasHalfSurrogate(body)) yield "The request body is not valid JSON: no low surrogate in string";
  for (const [index, message] of (body.messages ?? []).entries()) {
    if (!message.content?.length) yield `messages.${index}: all messages must have non-empty content`;
  }
  for (const block of allBlocks(body)) {
    if (block.type === "text" && !block.text?.trim()) yield "text content blocks must contain non-whitespace text";
    if (isResult(block) && block.is_error && !block.content?.length) {
      yield "tool_result: content cannot be empty if `is_error` is true";
    }
  }
}

export function hasHalfSurrogate(value: Json): boolean {
  if (typeof value === "string") return !value.isWellFormed();
  return value !== null && typeof value === "object" && Object.entries(value).flat().some(hasHalfSurrogate);
}

function* orderFaults(messages: Message[], paused: boolean): Generator<string> {
  if (messages.length === 0) yield "messages: at least one message is required";
  if (messages.at(-1)?.role === "assistant" && !paused) {
    yield "This model does not support assistant message prefill. The conversation must end with a user message.";
  }
}

function* callFaults(messages: Message[]): Generator<string> {
  const seen = new Set<string>();
  let open = new Set<string>();
  for (const [index, { content }] of [...messages, { content: [] }].entries()) {
    for (const [position, block] of content.entries()) {
      if (!isResult(block)) continue;
      if (!open.delete(block.tool_use_id)) {
        yield `messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}`;
      }
      if (position > 0 && !isResult(content[position - 1])) {
        yield `messages.${index}: \`tool_result\` blocks must come first in the content`;
      }
    }
    if (open.size > 0) {
      yield `messages.${index - 1}: \`tool_use\` ids were found without \`tool_result\` blocks: ${[...open].join(", ")}`;
    }
    open = new Set();
    for (const { id } of content.filter((block) => block.type === "tool_use")) {
      if (seen.has(id)) yield `messages.${index}: \`tool_use\` ids must be unique`;
      if (!/^[\w-]+$/.test(id ?? "")) yield `messages.${index}: tool_use.id should match pattern '^[a-zA-Z0-9_-]+$'`;
      seen.add(id);
      open.add(id);
    }
  }
}

/** A server's own call may lack its result only while nothing but tool results follows it from the user. */
function* serverCallFaults(messages: Message[]): Generator<string> {
  const open = new Set<string>();
  for (const [index, { role, content }] of messages.entries()) {
    if (role === "user" && open.size > 0 && !content.every(isResult)) {
      yield `messages.${index - 1}: \`server_tool_use\` ids were found without a result block: ${[...open].join(", ")}`;
    }
    for (const block of content) {
      if (block.type === "server_tool_use") open.add(block.id);
      if (block.type.endsWith("_tool_result") && !open.delete(block.tool_use_id)) {
        yield `messages.${index}: unexpected \`tool_use_id\` found in \`${block.type}\` blocks: ${block.tool_use_id}`;
      }
    }
  }
}

function* thinkingFaults(body: Json, messages: Message[]): Generator<string> {
  const dropsMismatches = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  const prefix = new Prefix(body);
  for (const [index, { role, content }] of messages.entries()) {
    for (const [position, block] of content.entries()) {
      const where = `messages.${index}.content.${position}`;
      if (block.type === "thinking" && !block.signature) yield `${where}.thinking.signature: Field required`;
      if (block.type === "thinking" && !dropsMismatches && block.signature !== prefix.sign(block.thinking)) {
        yield `${where}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`;
      }
      prefix.add(role, block);
    }
  }
}

export function isResult(block: Json): boolean {
  return block.type === "tool_result";
}
