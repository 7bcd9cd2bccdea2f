import type { Block, JsonObject } from "../../../protocol/content/content.ts";
import { type Conversation, type ConversationEvent, count, countedOnce, type Tally } from "../common/conversation.ts";
import { isObject, objectOf, recordsAt } from "../common/log-lines.ts";
import { countRecord, leftOutIf, type Outcome, textOf, timeOf } from "../common/record-shape.ts";
import { addImage, type Compaction, type Content, Recorder } from "../common/recorder.ts";
import * as records from "./records.ts";
import { firstKept, type Survey, survey } from "./survey.ts";
import { KINDS } from "./tree.ts";

/** What Claude Code puts into the user's mouth. */
const INJECTED =
  /^\s*<(system-reminder|command-(name|message|args)|local-command-\w+|bash-(input|stdout|stderr)|ide_\w+|task-notification|user-prompt-submit-hook)>/;
const INTERRUPTED = /^\[Request interrupted by user[^\]]*\]$/;
const QUOTED = /^<user-message>\n(.*)\n<\/user-message>$/s;

export async function read(path: string, tally: Tally): Promise<Conversation> {
  const found = await survey(path, tally);
  return { header: found.header, events: countedOnce(tally, (current) => new Reader(found, current).events(path)) };
}

class Reader {
  private readonly recorder: Recorder;
  /** For each line of `keptFrom`, how many messages came before it. */
  private readonly messagesBefore = new Map<number, number>();
  /** From a boundary that still waits for its summary. */
  private boundary: Partial<Compaction> = {};

  constructor(
    private readonly found: Survey,
    private readonly tally: Tally,
  ) {
    this.recorder = new Recorder(found.header.startedAt);
  }

  async *events(path: string): AsyncGenerator<ConversationEvent> {
    const { recorder, tally } = this;
    for await (const [node, record] of recordsAt(path, this.found.tree.nodes())) {
      if (!node.isKept) {
        count(tally.records.leftOut, "(an abandoned branch, or a repeat)");
        continue;
      }
      const before = recorder.messages;
      recorder.at = timeOf(record.timestamp) ?? recorder.at;
      countRecord(tally, node.line, () => this.take(record));
      if (this.found.keptFrom.has(node.id)) {
        this.messagesBefore.set(node.id, node.kind >= KINDS.reply ? recorder.messages - 1 : before);
      }
      for (const event of recorder.take()) yield event;
    }
    recorder.endTurn();
    yield* recorder.take();
  }

  private take(record: JsonObject): Outcome {
    if (record.type === "user") return this.user(record);
    if (record.type === "assistant") return this.assistant(record);
    if (record.type === "attachment") return this.attachment(record);
    if (record.type !== "system") return leftOutIf(records.LEFT_OUT_RECORDS, record.type);
    if (record.subtype !== "compact_boundary") return leftOutIf(records.LEFT_OUT_SYSTEM, record.subtype, "system/");
    const { trigger, preTokens, postTokens } = records.boundaryLine(record, this.tally).compactMetadata ?? {};
    const { messages } = this.recorder;
    this.boundary = {
      cause: trigger === "manual" ? "requested" : "limit",
      keptMessages: messages - (this.messagesBefore.get(firstKept(record) ?? 0) ?? messages),
      tokensBefore: Math.round(preTokens ?? 0),
      tokensAfter: Math.round(postTokens ?? 0),
    };
    return ["carried", "system/compact_boundary"];
  }

  private user(record: JsonObject): Outcome {
    const line = records.userLine(record, this.tally);
    const blocks = blocksOf(records.userMessage(line.message, this.tally).content);
    for (const block of blocks.filter(isResult)) this.result(block, objectOf(line.toolUseResult));
    const said = this.content(blocks.filter((block) => !isResult(block)));
    if (line.isCompactSummary) this.summary(said.texts);
    else if (line.promptSource === "hearth") this.recorder.prompt(said);
    else this.say(said, line.isMeta === true);
    return ["carried", "user"];
  }

  private say({ texts, images }: Content, isMeta: boolean): void {
    const isTyped = (text: string): boolean => !isMeta && !INJECTED.test(text) && !INTERRUPTED.test(text);
    const typed = texts.filter(isTyped);
    if (typed.length > 0 || images.length > 0) this.recorder.prompt({ texts: typed, images });
    for (const text of texts.filter((text) => !isTyped(text))) {
      this.recorder.context("claude-code", text);
      if (INTERRUPTED.test(text)) this.recorder.endTurn("cancelled", "The user interrupted it.");
    }
  }

  private summary(texts: string[]): void {
    const [summary = "", ...more] = texts;
    this.recorder.compacted({
      ...{ cause: "limit", keptMessages: 0, tokensBefore: 0, tokensAfter: 0, ...this.boundary },
      summary: [summary, ...more.filter((text) => !QUOTED.test(text))].join("\n"),
      userWords: more.flatMap((text) => QUOTED.exec(text)?.[1] ?? []),
    });
    this.boundary = {};
  }

  private result(block: JsonObject, details: JsonObject): void {
    const { tool_use_id: id, content, is_error } = records.resultBlock(block, this.tally);
    const childSessionId = textOf(details.agentId);
    if (childSessionId && !this.found.subAgents.has(id)) {
      this.recorder.spawned(id, { childSessionId, agent: "agent", prompt: textOf(details.prompt) ?? "" });
    }
    this.recorder.result(id, !is_error, this.content(blocksOf(content ?? [])));
  }

  private assistant(record: JsonObject): Outcome {
    const line = records.assistantLine(record, this.tally);
    const { id, model, usage, content } = records.assistantMessage(line.message, this.tally);
    if (line.isApiErrorMessage) {
      this.recorder.endTurn("failed", this.content(blocksOf(content)).texts.join("\n"));
      return ["carried", "assistant (an error)"];
    }
    if (model === "<synthetic>") return ["leftOut", "assistant (filler)"];
    const blocks = blocksOf(content).flatMap((block) => this.replyBlock(block));
    const reply = this.recorder.reply(id ?? record, model ?? "unknown", blocks);
    // Each line of a reply has the counts so far.
    reply.usage = {
      input: Math.max(reply.usage.input, usage?.input_tokens ?? 0),
      output: Math.max(reply.usage.output, usage?.output_tokens ?? 0),
      cacheRead: Math.max(reply.usage.cacheRead, usage?.cache_read_input_tokens ?? 0),
      cacheWrite: Math.max(reply.usage.cacheWrite, usage?.cache_creation_input_tokens ?? 0),
    };
    for (const call of blocks.filter((block) => block.type === "tool_call")) {
      for (const child of this.found.subAgents.get(call.id) ?? [])
        this.recorder.spawned(call.id, { ...child, prompt: child.prompt ?? textOf(call.input.prompt) ?? "" });
    }
    return ["carried", "assistant"];
  }

  private replyBlock(block: JsonObject): Block[] {
    if (block.type === "text") return [{ type: "text", text: records.textBlock(block, this.tally).text }];
    if (block.type === "thinking")
      return [{ type: "thinking", text: records.thinkingBlock(block, this.tally).thinking }];
    if (block.type !== "tool_use") return this.leaveOut(block);
    const { id, name, input } = records.callBlock(block, this.tally);
    return [{ type: "tool_call", id, name, input: isObject(input) ? input : { input } }];
  }

  private attachment(record: JsonObject): Outcome {
    const { attachment, rendered } = records.attachmentLine(record, this.tally);
    const name = `attachment/${attachment.type}`;
    if (attachment.type === "queued_command" && attachment.prompt) {
      this.say(this.content(blocksOf(attachment.prompt)), (attachment.commandMode ?? "prompt") !== "prompt");
      return ["carried", name];
    }
    if (!records.CARRIED_ATTACHMENTS.has(attachment.type)) {
      return leftOutIf(records.LEFT_OUT_ATTACHMENTS, attachment.type, "attachment/");
    }
    const { texts } = this.content((rendered ?? []).flatMap(({ content }) => blocksOf(content)));
    for (const text of texts) this.recorder.context("claude-code", text);
    return [texts.length > 0 ? "carried" : "leftOut", name];
  }

  private content(blocks: JsonObject[]): Content {
    const content: Content = { texts: [], images: [] };
    for (const block of blocks) {
      if (block.type === "text") content.texts.push(records.textBlock(block, this.tally).text);
      else if (block.type === "image")
        addImage(content, records.imageBlock(block, this.tally).source.data ?? undefined);
      else {
        this.leaveOut(block);
        content.texts.push(`[A part of the kind ${textOf(block.type) ?? "unknown"} is left out.]`);
      }
    }
    return content;
  }

  private leaveOut(block: JsonObject): [] {
    const [fate, name] = leftOutIf(records.LEFT_OUT_BLOCKS, block.type, "content/");
    count(this.tally.fields[fate], name);
    return [];
  }
}

function blocksOf(content: string | JsonObject[]): JsonObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function isResult(block: JsonObject): boolean {
  return block.type === "tool_result";
}
