import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import { objectOf } from "../common/log-lines.ts";
import { names, shape, tokens } from "../common/record-shape.ts";

const type = z.string();
const text = z.string().nullish();
const parts = z.array(JsonObject);
const ITEM = "id status";
const kinds = {
  internal_chat_message_metadata_passthrough: z
    .looseObject({ content_item_kinds: z.array(z.string()).nullish() })
    .nullish(),
};

/** `hearth` holds what our exports know and Codex's records have no field for. */
const hearth = z.looseObject({ model: text, failed: z.boolean().nullish() }).nullish();
export const envelope = shape("line", { type, timestamp: text, payload: JsonObject, hearth }, "ordinal metadata");

export const sessionMeta = shape(
  "session_meta",
  { id: z.string(), timestamp: text, cwd: text, cli_version: text, parent_thread_id: text },
  `session_id account_scoped runtime_workspace_roots originator source thread_source model_provider base_instructions
  instructions history_mode context_window git agent_nickname agent_path agent_role multi_agent_version forked_from_id
  dynamic_tools memory_mode`,
);
export const turnContext = shape(
  "turn_context",
  { model: text },
  `turn_id root_turn_id disabled_plugin_ids cwd approval_policy approvals_reviewer permission_profile comp_hash effort
  multi_agent_version realtime_active summary sandbox_policy file_system_sandbox_policy collaboration_mode personality
  current_date timezone user_instructions developer_instructions truncation_policy`,
);
export const compacted = shape(
  "compacted",
  { message: text, replacement_history: parts.nullish() },
  `replacement_history_metadata retained_context window_number first_window_id previous_window_id window_id
  compaction_response_id latest_token_usage_record resume_metadata`,
);

const Tokens = z.looseObject({
  input_tokens: tokens,
  cached_input_tokens: tokens,
  cache_write_input_tokens: tokens,
  output_tokens: tokens,
  total_tokens: tokens,
});
export type Tokens = z.infer<typeof Tokens>;
export const usageRecord = shape(
  "token_usage_record",
  { model: text, usage: Tokens },
  "thread_id turn_id session_id root_turn_id response_id turn_token_usage thread_token_usage",
);
export const tokenCount = shape(
  "token_count",
  { type, info: z.looseObject({ total_token_usage: Tokens, last_token_usage: Tokens }).nullish() },
  "rate_limits",
);

export const message = shape(
  "message",
  { type, role: z.string(), content: z.union([z.string(), parts]), ...kinds },
  `${ITEM} phase end_turn`,
);
export const agentMessage = shape("agent_message", { type, content: parts, ...kinds }, `${ITEM} author recipient`);
const texts = z.array(z.looseObject({ text })).nullish();
export const reasoning = shape(
  "reasoning",
  { type, summary: texts, content: texts, ...kinds },
  `${ITEM} encrypted_content`,
);
export const call = shape(
  "call",
  {
    type,
    call_id: z.string(),
    name: text,
    arguments: z.union([z.string(), JsonObject]).nullish(),
    input: text,
    action: JsonObject.nullish(),
    ...kinds,
  },
  `${ITEM} namespace`,
);
export const output = shape(
  "output",
  { type, call_id: z.string(), output: z.union([z.string(), parts, JsonObject]), ...kinds },
  `${ITEM} name`,
);

export const CALLS = names("function_call custom_tool_call local_shell_call");
export const OUTPUTS = names("function_call_output custom_tool_call_output");
export const LEFT_OUT_RECORDS = names("world_state inter_agent_communication_metadata state");
export const LEFT_OUT_ITEMS = names(`
  additional_tools web_search_call tool_search_call tool_search_output image_generation_call ghost_snapshot compaction`);
/** Mostly copies, for display, of what the items hold. */
export const LEFT_OUT_EVENTS = names(`
  task_started turn_started user_message agent_message agent_reasoning agent_reasoning_raw_content item_completed
  thread_settings_applied context_compacted exec_command_end patch_apply_end mcp_tool_call_end web_search_end
  view_image_tool_call entered_review_mode exited_review_mode undo_completed error`);

/** The first versions wrote a bare header and bare items. This gives them the envelope that later ones have. */
export function enveloped(record: JsonObject): JsonObject {
  if ("payload" in record) return record;
  if (record.record_type) return { type: record.record_type, payload: {} };
  if (isBareHeader(record)) return { type: "session_meta", timestamp: record.timestamp, payload: record };
  const name = String(record.type);
  const isItem = name === "message" || name === "reasoning" || CALLS.has(name) || OUTPUTS.has(name);
  return isItem ? { type: "response_item", payload: record } : { type: record.type ?? "(no type)", payload: {} };
}

export function isBareHeader(record: JsonObject): boolean {
  return !("type" in record) && typeof record.id === "string" && "timestamp" in record && "instructions" in record;
}

/** The sub-agent that this event says was started. */
export function spawnIn(event: JsonObject): { callId: string; childSessionId: string; agent: string } | undefined {
  const item = objectOf(event.item);
  const [callId, childSessionId, agent] =
    item.type === "SubAgentActivity" && item.kind === "started"
      ? [item.id, item.agent_thread_id, item.agent_path]
      : [event.call_id, event.new_thread_id, event.new_agent_nickname];
  if (typeof callId !== "string" || typeof childSessionId !== "string") return undefined;
  return { callId, childSessionId, agent: typeof agent === "string" ? agent : "agent" };
}
