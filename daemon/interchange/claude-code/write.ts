import { randomUUID } from "node:crypto";
import type { Image, JsonObject } from "../../../protocol/content/content.ts";
import type { Descent, Events, Header } from "../common/conversation.ts";
import { asNotice, exportSteps, type ReplyStep, type Step } from "../common/export-steps.ts";

export async function* write(header: Header, events: Events, descent?: Descent): AsyncGenerator<string> {
  const { sourceId, cwd, title } = header;
  const sessionId = descent?.leadId ?? sourceId;
  const side = descent ? { isSidechain: true, agentId: sourceId } : { isSidechain: false };
  let previous: string | null = null;
  for await (const step of exportSteps(events)) {
    for (const record of recordsOf(step)) {
      const uuid = randomUUID();
      const link =
        record.type === "system" ? { parentUuid: null, logicalParentUuid: previous } : { parentUuid: previous };
      const timestamp = new Date(step.at).toISOString();
      const about = { uuid, timestamp, userType: "external", cwd, sessionId };
      yield `${JSON.stringify({ ...link, ...side, ...record, ...about })}\n`;
      previous = uuid;
    }
  }
  if (title) yield `${JSON.stringify({ type: "custom-title", customTitle: title, sessionId })}\n`;
}

function recordsOf(step: Step): JsonObject[] {
  if (step.type === "reply") return replyRecords(step);
  if (step.type === "context.added") return [{ ...user(asNotice(step.text)), isMeta: true }];
  if (step.type === "user.message") return [{ ...user(contentOf(step)), promptSource: "hearth" }];
  const trigger = step.cause === "requested" ? "manual" : "auto";
  const compactMetadata = { trigger, preTokens: step.tokensBefore, postTokens: step.tokensAfter };
  const texts = [step.summary, ...step.userWords.map((words) => `<user-message>\n${words}\n</user-message>`)];
  return [
    { type: "system", subtype: "compact_boundary", content: "Conversation compacted", level: "info", compactMetadata },
    { ...user(texts.map((text) => ({ type: "text", text }))), isCompactSummary: true },
  ];
}

function replyRecords({ model, blocks, usage, results }: ReplyStep): JsonObject[] {
  const message = {
    id: `msg_${randomUUID().replaceAll("-", "")}`,
    type: "message",
    role: "assistant",
    model,
    content: blocks.map((block) => (block.type === "text" ? block : { ...block, type: "tool_use" })),
    stop_reason: results.length > 0 ? "tool_use" : "end_turn",
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
    },
  };
  const answers = results.map((result) =>
    user([{ type: "tool_result", tool_use_id: result.callId, content: contentOf(result), is_error: !result.ok }]),
  );
  return [{ type: "assistant", message }, ...answers];
}

function user(content: string | JsonObject[]): JsonObject {
  return { type: "user", message: { role: "user", content } };
}

function contentOf({ text, images = [] }: { text: string; images?: Image[] }): string | JsonObject[] {
  if (images.length === 0) return text;
  return [
    ...images.map(({ mediaType, data }) => ({
      type: "image",
      source: { type: "base64", media_type: mediaType, data },
    })),
    ...(text.trim() ? [{ type: "text", text }] : []),
  ];
}
