import type { Image, JsonObject, Usage } from "../../../protocol/content/content.ts";
import type { Descent, Events, Header } from "../common/conversation.ts";
import { asNotice, exportSteps, type ReplyStep, type Step } from "../common/export-steps.ts";
import { objectOf } from "../common/log-lines.ts";
import { names } from "../common/record-shape.ts";

/** Codex refuses a provider that is not configured and paging without ordinals. The rest ties a log to another. */
const NOT_REPLAYED = names(`
  model_provider history_mode session_id parent_thread_id forked_from_id thread_source agent_nickname agent_path agent_role`);

export async function* write(header: Header, events: Events, descent?: Descent): AsyncGenerator<string> {
  const line = (at: number, record: JsonObject): string =>
    `${JSON.stringify({ timestamp: new Date(at).toISOString(), ...record })}\n`;
  yield line(header.startedAt, {
    type: "session_meta",
    payload: { ...sessionMeta(header), ...(descent && ancestry(descent)) },
    hearth: { title: header.title },
  });
  const total: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  for await (const step of exportSteps(events)) {
    for (const record of step.type === "reply" ? replyRecords(step, total, header.sourceId) : recordsOf(step))
      yield line(step.at, record);
  }
}

function sessionMeta({ format, original, sourceId, startedAt, cwd }: Header): JsonObject {
  const first = format === "codex" ? objectOf(original[0]?.payload) : {};
  return {
    originator: "hearth",
    cli_version: "0.0.0",
    ...Object.fromEntries(Object.entries(first).filter(([key]) => !NOT_REPLAYED.has(key))),
    id: sourceId,
    timestamp: new Date(startedAt).toISOString(),
    cwd: cwd ?? "/",
    // The thread list shows only sessions that a person started.
    source: "cli",
  };
}

function ancestry({ parentId, depth, tasks }: Descent): JsonObject {
  const source = { subagent: { thread_spawn: { parent_thread_id: parentId, depth } } };
  return { source, parent_thread_id: parentId, agent_nickname: tasks[0]?.agent };
}

/** Only items reach the model, and only events reach the screen, so what is said is written as both. */
function recordsOf(step: Exclude<Step, ReplyStep>): JsonObject[] {
  if (step.type === "context.added") return [item(user({ text: asNotice(step.text) }))];
  if (step.type === "user.message") return [item(typed(step)), event({ type: "user_message", message: step.text })];
  const message = step.summary || "(empty)";
  const history = [...step.userWords.map((text) => typed({ text })), user({ text: message })];
  return [{ type: "compacted", payload: { message, replacement_history: history } }];
}

function* replyRecords(
  { model, blocks, results, spawns, usage }: ReplyStep,
  total: Usage,
  threadId: string,
): Generator<JsonObject> {
  for (const block of blocks) {
    const payload =
      block.type === "text"
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: block.text }] }
        : { type: "function_call", name: block.name, arguments: JSON.stringify(block.input), call_id: block.id };
    yield { ...item(payload), hearth: { model } };
    if (block.type === "text") yield event({ type: "agent_message", message: block.text });
  }
  for (const { callId, childSessionId, agent, prompt } of spawns) {
    const threads = { sender_thread_id: threadId, new_thread_id: childSessionId, new_agent_nickname: agent };
    const state = { model, reasoning_effort: "medium", status: "running" };
    yield event({ type: "collab_agent_spawn_end", call_id: callId, ...threads, prompt, ...state });
  }
  for (const result of results) {
    const output = result.images?.length ? partsOf(result) : result.text;
    yield { ...item({ type: "function_call_output", call_id: result.callId, output }), hearth: { failed: !result.ok } };
  }
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) total[kind] += usage[kind];
  yield event({ type: "token_count", info: { total_token_usage: tokensOf(total), last_token_usage: tokensOf(usage) } });
}

function tokensOf({ input, output, cacheRead, cacheWrite }: Usage): JsonObject {
  return {
    input_tokens: input + cacheRead + cacheWrite,
    cached_input_tokens: cacheRead,
    cache_write_input_tokens: cacheWrite,
    output_tokens: output,
    reasoning_output_tokens: 0,
    total_tokens: input + cacheRead + cacheWrite + output,
  };
}

interface Said {
  text: string;
  images?: Image[];
}

function partsOf({ text, images = [] }: Said): JsonObject[] {
  return [
    ...images.map(({ mediaType, data }) => ({ type: "input_image", image_url: `data:${mediaType};base64,${data}` })),
    ...(text || images.length === 0 ? [{ type: "input_text", text }] : []),
  ];
}

function user(said: Said): JsonObject {
  return { type: "message", role: "user", content: partsOf(said) };
}

function typed(said: Said): JsonObject {
  const kinds = partsOf(said).map(({ type }) => (type === "input_text" ? "user.text" : "user.image"));
  return { ...user(said), internal_chat_message_metadata_passthrough: { content_item_kinds: kinds } };
}

function item(payload: JsonObject): JsonObject {
  return { type: "response_item", payload };
}

function event(payload: JsonObject): JsonObject {
  return { type: "event_msg", payload };
}
