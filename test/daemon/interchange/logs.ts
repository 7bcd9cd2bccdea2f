import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { deriveHistory } from "../../../daemon/agent/history/history.ts";
import { BUILT_IN_PROVIDERS } from "../../../daemon/config/built-in-providers.ts";
import { newTally } from "../../../daemon/interchange/common/conversation.ts";
import { withoutRewound } from "../../../daemon/log/rewind.ts";
import { buildRequest as anthropicRequest } from "../../../daemon/providers/anthropic/request.ts";
import { forWire } from "../../../daemon/providers/for-wire.ts";
import { buildRequest as chatRequest } from "../../../daemon/providers/openai/chat/request.ts";
import { buildRequest as responsesRequest } from "../../../daemon/providers/openai/responses/request.ts";
import { EventBody } from "../../../protocol/events/events.ts";
import { refusalOf } from "../../support/anthropic-referee.ts";
import { chatRefusal, responsesRefusal } from "../../support/openai-referee.ts";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
export const IMAGE = { mediaType: "image/png", data: PNG };

export const folder = mkdtempSync(join(tmpdir(), "hearth-logs-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export function jsonl(records) {
  return records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`).join("");
}

export function saveLog(content, path = join(folder, `${randomUUID()}.jsonl`)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.isArray(content) ? jsonl(content) : content);
  return path;
}

/** Reads a log, and throws unless its events fit the protocol and all three wires would take its history. */
export async function load(format, path) {
  const tally = newTally();
  const conversation = await format.read(path, tally);
  const events = [];
  for await (const event of conversation.events()) events.push({ ...EventBody.parse(event), at: event.at });
  const refusals = refusalsOf(events);
  if (refusals.length > 0) throw new Error(refusals.join("\n"));
  return { ...conversation, tally, events, again: conversation.events };
}

export function headerOf(more = {}) {
  const about = { sourceId: randomUUID(), startedAt: Date.UTC(2026, 0, 2, 3, 4, 5), cwd: "/work/shop" };
  return { format: "hearth", ...about, original: [], subAgents: [], ...more };
}

export async function exported(format, events, header = headerOf()) {
  let text = "";
  for await (const line of format.write(header, () => events)) text += line;
  return text;
}

export function historyOf(events) {
  return deriveHistory(withoutRewound(events), "the next model");
}

function refusalsOf(events) {
  const request = {
    prefix: { system: "Be brief.", tools: [] },
    messages: historyOf([...events, { type: "user.message", text: "Go on." }]),
    settings: { model: "claude-opus-5-6", maxTokens: 1000, effort: "high", cacheTtl: "5m" },
  };
  const sent = (body) => JSON.parse(JSON.stringify(body));
  return [
    refusalOf(sent(anthropicRequest(request))),
    chatRefusal(sent(chatRequest(forWire(request, { wire: "chat" }), BUILT_IN_PROVIDERS.openai))),
    responsesRefusal(sent(responsesRequest(request, BUILT_IN_PROVIDERS.openai))),
  ].filter(Boolean);
}

/** The conversation in short lines. */
export function outline(events) {
  const pictures = ({ images }) => (images ? ` +${images.length} image` : "");
  const block = ({ type, text, name }) => (type === "text" ? text : type === "thinking" ? `(${text})` : `${name}()`);
  return events.flatMap((event) => {
    if (event.type === "user.message") return `user: ${event.text}${pictures(event)}`;
    if (event.type === "assistant.message") return `model: ${event.blocks.map(block).join(" ")}`;
    if (event.type === "tool.finished") return `${event.ok ? "ok" : "failed"}: ${event.text}${pictures(event)}`;
    if (event.type === "context.added") return `context: ${event.text}`;
    if (event.type === "history.compacted") return `summary: ${event.summary}, keeps ${event.keptMessages}`;
    if (event.type === "agent.spawned") return `agent ${event.childSessionId}: ${event.prompt}`;
    return event.type === "turn.ended" && event.status !== "completed" ? event.status : [];
  });
}

/** Makes the events of a Hearth session. */
export const ours = {
  turn: (turnId, text, ...events) =>
    [
      { type: "turn.started" },
      { type: "user.message", promptId: turnId, ...(typeof text === "string" ? { text } : text) },
      ...events.flat(),
      { type: "turn.ended", status: "completed" },
    ].map((event) => ({ ...event, turnId, at: Date.UTC(2026, 0, 2, 3, 4, 6) })),
  reply: (...blocks) => ({
    type: "assistant.message",
    model: "claude-opus-5-6",
    binding: "earlier",
    blocks: blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block)),
    usage: { input: 10, output: 5, cacheRead: 3, cacheWrite: 2 },
  }),
  call: (id, name, input = {}) => ({ type: "tool_call", id, name, input }),
  result: (callId, text, more = {}) => ({ type: "tool.finished", callId, ok: true, text, ...more }),
  compaction: (summary, userWords, keptMessages) => ({
    type: "history.compacted",
    ...{ cause: "limit", summary, userWords, keptMessages, tokensBefore: 900, tokensAfter: 90 },
  }),
  rewind: (...turnIds) => ({ type: "session.undone", turnIds, what: "conversation", files: [], at: 0 }),
};
