// The rules by which OpenAI's two APIs, or the strictest server that speaks them, answer 400.
import { createHash } from "node:crypto";
import { hasHalfSurrogate } from "./anthropic-referee.ts";
import { geminiFaults, grammarFaults } from "./schema-referee.ts";
import type { Json } from "./script.ts";

const TOOL_NAME = /^[\w-]{1,64}$/;
const SHARED_FIELDS = ["model", "stream", "tools", "tool_choice", "temperature", "prompt_cache_key", "store"];
const CHAT_FIELDS = ["messages", "stream_options", "max_tokens", "max_completion_tokens", "reasoning_effort"];
const RESPONSES_FIELDS = ["input", "instructions", "max_output_tokens", "reasoning", "include"];
// What the stock Codex sends besides.
const CODEX_FIELDS = ["parallel_tool_calls", "text", "client_metadata"];
const TOOLS_WITHOUT_SCHEMA = ["custom", "web_search", "tool_search", "namespace"];
// OpenRouter's.
const GATEWAY_FIELDS = ["cache_control"];

/** What only this model can read back. */
export function encrypt(model: string, thinking: string): string {
  return createHash("sha256").update(`${model}\n${thinking}`).digest("base64");
}

export function chatRefusal(body: Json): string | undefined {
  const tools = (body.tools ?? []).map((tool: Json) => tool.function);
  const [first] = [...sharedFaults(body, [...CHAT_FIELDS, ...GATEWAY_FIELDS], tools), ...chatFaults(body)];
  return first;
}

export function responsesRefusal(body: Json): string | undefined {
  const tools = (body.tools ?? []).filter((tool: Json) => !TOOLS_WITHOUT_SCHEMA.includes(tool.type));
  const [first] = [...sharedFaults(body, [...RESPONSES_FIELDS, ...CODEX_FIELDS], tools), ...responsesFaults(body)];
  return first;
}

function* sharedFaults(body: Json, fields: string[], tools: Json[]): Generator<string> {
  if (hasHalfSurrogate(body)) yield "We could not parse the JSON body of your request.";
  if (!body.model) yield "Missing required parameter: 'model'.";
  for (const name of Object.keys(body)) {
    if (![...SHARED_FIELDS, ...fields].includes(name)) yield `Unknown parameter: '${name}'.`;
  }
  if (/^(gpt-5|gpt-6|o\d)/.test(body.model) && "temperature" in body) yield "Unsupported parameter: 'temperature'.";
  if (/^gpt-4/.test(body.model) && (body.reasoning || body.reasoning_effort)) {
    yield "Unsupported parameter: 'reasoning.effort'.";
  }
  if (body.prompt_cache_key?.length > 64) yield "Invalid 'prompt_cache_key': string too long.";
  for (const tool of tools) {
    if (!TOOL_NAME.test(tool?.name ?? "")) yield "Invalid 'tools': a name does not match the pattern.";
    if (tool?.parameters?.type !== "object") yield `Invalid schema for function '${tool?.name}'.`;
    yield* grammarFaults(tool?.parameters);
  }
}

function* callFaults(id: Json, { name, arguments: input }: Json, longestId: number, seen: Set<string>) {
  if (typeof id !== "string" || !id || id.length > longestId) yield `Invalid call id: ${id}`;
  if (seen.has(id)) yield `Duplicate call id: ${id}`;
  if (!TOOL_NAME.test(name ?? "")) yield `Invalid function name: ${name}`;
  if (typeof input !== "string") yield "Invalid type for 'arguments': expected a string.";
  seen.add(id);
}

function* contentFaults(content: Json, types: string[], where: string): Generator<string> {
  if (!content?.length) yield `Invalid '${where}': empty content.`;
  for (const part of Array.isArray(content) ? content : []) {
    if (!types.includes(part.type)) yield `Invalid '${where}': '${part.type}' is not allowed here.`;
  }
}

function* chatFaults({ messages = [], tools }: Json): Generator<string> {
  if (messages.length === 0) yield "Invalid 'messages': empty array.";
  if (tools?.length === 0) yield "Invalid 'tools': empty array.";
  for (const tool of tools ?? []) yield* geminiFaults(tool.function?.parameters);
  const seen = new Set<string>();
  const open = new Set<string>();
  for (const [index, { role, content, tool_calls, tool_call_id }] of messages.entries()) {
    const where = `messages[${index}]`;
    if (role === "tool" && !open.delete(tool_call_id)) yield `${where}: a tool message must answer a preceding call.`;
    if (role !== "tool" && open.size > 0) break;
    if (role === "user" && messages[index - 1]?.role === "tool") yield "Unexpected role 'user' after role 'tool'";
    if (tool_calls?.length === 0) yield `Invalid '${where}.tool_calls': empty array.`;
    if (!tool_calls) yield* contentFaults(content, role === "user" ? ["text", "image_url"] : ["text"], where);
    for (const call of tool_calls ?? []) {
      yield* callFaults(call.id, call.function, 40, seen);
      open.add(call.id);
    }
  }
  if (open.size > 0) yield `These tool_call_ids did not have response messages: ${[...open].join(", ")}`;
}

function* responsesFaults({ input = [], model, store }: Json): Generator<string> {
  if (input.length === 0) yield "Missing required parameter: 'input'.";
  const seen = new Set<string>();
  const open = new Set<string>();
  const userTypes = ["input_text", "input_image"];
  for (const [index, item] of input.entries()) {
    const where = `input[${index}]`;
    if (item.type === "function_call") {
      yield* callFaults(item.call_id, item, 64, seen);
      open.add(item.call_id);
    } else if (item.type === "function_call_output") {
      if (!open.delete(item.call_id)) yield `No tool call found for function call output with call_id ${item.call_id}.`;
      yield* contentFaults(item.output, userTypes, where);
    } else if (item.type === "reasoning") {
      const summary = item.summary?.map((part: Json) => part.text).join("");
      const next = input[index + 1];
      if (store === false && !item.encrypted_content) yield `${where}: items are not persisted when 'store' is false.`;
      if (item.encrypted_content !== encrypt(model, summary)) yield "The encrypted content could not be verified.";
      if (!next || next.role === "user") yield `${where}: reasoning was provided without its required following item.`;
    } else if ((item.type ?? "message") === "message") {
      if (item.role === "assistant" && !item.type) yield "Cannot determine type of 'item'";
      yield* contentFaults(item.content, item.role === "assistant" ? ["output_text", "refusal"] : userTypes, where);
    } else {
      yield `Invalid '${where}.type': ${item.type}`;
    }
  }
  if (open.size > 0) yield `No tool output found for function call ${[...open].join(", ")}.`;
}
