import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import { names, shape, tokens } from "../common/record-shape.ts";

const text = z.string().nullish();
const content = z.union([z.string(), z.array(JsonObject)]);

const link = {
  type: z.string(),
  uuid: text,
  parentUuid: text,
  timestamp: text,
  sessionId: text,
  cwd: text,
  version: text,
};
const EVERYWHERE = "isSidechain agentId userType entrypoint gitBranch slug toolLimits teamName agentName forkedFrom";

export const userLine = shape(
  "user",
  {
    ...link,
    message: JsonObject,
    isMeta: z.boolean().nullish(),
    isCompactSummary: z.boolean().nullish(),
    promptSource: text,
  },
  `${EVERYWHERE} promptId permissionMode sentAtMs rowSource turnOrigin turnPromptId turnPosition toolUseResult brief
  sourceToolAssistantUUID sourceToolUseID toolResultScreened toolResultWriteKind toolResultParts permissionDecision
  isVisibleInTranscriptOnly thinkingMetadata todos imagePasteIds origin toolResultFileRefusal sandboxed
  summarizedTurnPromptUuids`,
);
export const userMessage = shape("user.message", { content }, "role");

export const assistantLine = shape(
  "assistant",
  { ...link, message: JsonObject, isApiErrorMessage: z.boolean().nullish() },
  `${EVERYWHERE} requestId requestRef requestedModel promptCacheRequested apiBlockIndex thinkingDurationMs effort error
  thinkingDisplay perTurnEffort madeBy toolInputStreamMs attributionAgent costUSD durationMs`,
);
const usage = z.looseObject({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
});
export const assistantMessage = shape(
  "assistant.message",
  { content, id: text, model: text, usage: usage.nullish() },
  "role type stop_reason stop_sequence stop_details container context_management",
);

const compactMetadata = z.looseObject({ trigger: text, preTokens: tokens, postTokens: tokens });
export const boundaryLine = shape(
  "compact_boundary",
  { ...link, subtype: text, logicalParentUuid: text, compactMetadata: compactMetadata.nullish() },
  `${EVERYWHERE} content isMeta level`,
);

export const attachmentLine = shape(
  "attachment",
  {
    ...link,
    attachment: z.looseObject({ type: z.string(), prompt: content.nullish(), commandMode: text }),
    rendered: z.array(z.looseObject({ content })).nullish(),
  },
  `${EVERYWHERE} renderedRole renderedBesideToolResult`,
);

const type = z.string();
export const textBlock = shape("text", { type, text: z.string() }, "citations cache_control");
export const thinkingBlock = shape("thinking", { type, thinking: z.string() }, "signature");
export const imageBlock = shape("image", { type, source: z.looseObject({ data: text }) }, "cache_control");
export const callBlock = shape("tool_use", { type, id: z.string(), name: z.string(), input: z.unknown() }, "caller");
export const resultBlock = shape(
  "tool_result",
  { type, tool_use_id: z.string(), content: content.nullish(), is_error: z.boolean().nullish() },
  "cache_control",
);

export const LINKED = names("user assistant system attachment progress");
export const TITLES = names("summary ai-title custom-title");

export const LEFT_OUT_RECORDS = names(`
  api-request api-request-shape api-request-blob api-request-route queue-operation last-prompt tools-used call-started
  cost-state mode atis-latch file-history-snapshot progress permission-mode tag agent-name agent-color agent-setting
  pr-link attribution-snapshot worktree-state`);

export const LEFT_OUT_SYSTEM = names(`
  local_command informational api_error turn_duration stop_hook_summary microcompact_boundary away_summary`);

export const LEFT_OUT_BLOCKS = names(`
  redacted_thinking server_tool_use web_search_tool_result web_fetch_tool_result document tool_reference`);

/** These tell of the user's work. */
export const CARRIED_ATTACHMENTS = names(`
  file directory edited_text_file selected_lines_in_ide hook_additional_context plan_file_reference`);

/** These tell of Claude Code's own tools and state, which would mislead a model that runs in Hearth. */
export const LEFT_OUT_ATTACHMENTS = names(`
  environment model date date_change deferred_tools_delta agent_listing_delta skill_listing session_context
  remote_session_change prompt_snapshot compact_file_reference todo_reminder task_reminder nested_memory plan_mode
  plan_mode_exit hook_success diagnostics opened_file_in_ide command_permissions mcp_instructions_delta`);
