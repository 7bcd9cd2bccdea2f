import type { JsonObject } from "../../../protocol/content/content.ts";
import { count, type Tally } from "../common/conversation.ts";
import { objectOf, parseObject } from "../common/log-lines.ts";
import { textOf } from "../common/record-shape.ts";
import { addImage, type Content } from "../common/recorder.ts";
import * as records from "./records.ts";

/** Codex's own setting and instructions, which Hearth replaces with its own. */
const SETTING =
  /^\s*(<(environment_context|user_instructions|permissions|recommended_plugins)\b|# AGENTS\.md instructions)/;
const NEWS =
  /^\s*<(turn_aborted|user_shell_command|user_action|subagent_notification|skill|hook_prompt|hearth-notice)\b/;
const IMAGE_FRAME = /^<\/?image\b[^>]*>$/;
const FAILED = /^(Exit code: -?[1-9]|Script failed|aborted|(.*\n){0,3}Process exited with code -?[1-9])/;

export function contentOf(parts: string | JsonObject[], tally: Tally): Content {
  if (typeof parts === "string") return { texts: [parts], images: [] };
  const content: Content = { texts: [], images: [] };
  for (const part of parts) {
    const text = part.text ?? part.refusal;
    if (typeof text === "string") content.texts.push(text);
    else if (part.type === "input_image") addImage(content, textOf(part.image_url)?.split(";base64,")[1]);
    else count(tally.fields[part.type === "encrypted_content" ? "leftOut" : "unknown"], `content/${part.type}`);
  }
  return content;
}

/** Splits a message in the user's role into what the user typed, if anything, and news that Codex added. */
export function userContent(item: JsonObject, tally: Tally): { typed?: Content; news: string[] } {
  const { content, internal_chat_message_metadata_passthrough: about } = records.message(item, tally);
  const kinds = about?.content_item_kinds ?? [];
  const { texts, images } = contentOf(content, tally);
  const isFramed = images.length > 0 && texts.length > 1 && texts.includes("</image>");
  const isTyped = (text: string): boolean => {
    if (isFramed && IMAGE_FRAME.test(text)) return false;
    if (kinds.length > 0 && kinds.every((kind) => kind.startsWith("user."))) return true;
    const mayBeTyped = kinds.length === 0 || kinds.some((kind) => kind.startsWith("user.") || kind === "unknown");
    return mayBeTyped && !SETTING.test(text) && !NEWS.test(text);
  };
  const typed = texts.filter(isTyped);
  return {
    typed: typed.length > 0 || images.length > 0 ? { texts: typed, images } : undefined,
    news: texts.filter((text) => !isTyped(text) && NEWS.test(text)),
  };
}

/** Outputs have no error flag, but those of commands begin with the exit code, or in old versions are JSON with it. */
export function outputOf(output: string | JsonObject | JsonObject[], tally: Tally): { ok: boolean; content: Content } {
  if (typeof output !== "string" && !Array.isArray(output)) {
    return {
      ok: output.success !== false,
      content: contentOf(textOf(output.content) ?? JSON.stringify(output), tally),
    };
  }
  const wrapped = typeof output === "string" && output.startsWith('{"output":') ? parseObject(output) : undefined;
  const exitCode = objectOf(wrapped?.metadata).exit_code;
  if (typeof wrapped?.output === "string" && typeof exitCode === "number") {
    return { ok: exitCode === 0, content: contentOf(wrapped.output, tally) };
  }
  const content = contentOf(output, tally);
  return { ok: !FAILED.test(content.texts[0]?.slice(0, 300) ?? ""), content };
}
