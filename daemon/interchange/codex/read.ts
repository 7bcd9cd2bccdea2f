import type { Block, JsonObject, Usage } from "../../../protocol/content/content.ts";
import { type Conversation, type ConversationEvent, countedOnce, type Tally } from "../common/conversation.ts";
import { objectOf, parseObject, readRecords } from "../common/log-lines.ts";
import { countRecord, leftOutIf, type Outcome, textOf, timeOf } from "../common/record-shape.ts";
import { Recorder } from "../common/recorder.ts";
import { contentOf, outputOf, userContent } from "./content.ts";
import * as records from "./records.ts";
import { type Survey, survey } from "./survey.ts";

/** About what Codex itself keeps of the user's messages when it compacts. */
const MOST_QUOTED_CHARACTERS = 80_000;

export async function read(path: string, tally: Tally): Promise<Conversation> {
  const found = await survey(path);
  return { header: found.header, events: countedOnce(tally, (current) => new Reader(found, current).events(path)) };
}

class Reader {
  private readonly recorder: Recorder;
  private model = "unknown";
  /** Rises whenever the model must have stopped talking. */
  private replyNumber = 0;
  private readonly calls = new Map<string, { input: JsonObject; failed?: boolean }>();
  private readonly prompts: string[] = [];
  private promptCharacters = 0;
  private hasUsageRecords = false;
  private totalTokens = 0;
  private unplacedUsage: records.Tokens[] = [];

  constructor(
    private readonly found: Survey,
    private readonly tally: Tally,
  ) {
    this.recorder = new Recorder(found.header.startedAt);
  }

  async *events(path: string): AsyncGenerator<ConversationEvent> {
    const spans = this.found.rolledBack.toReversed();
    for await (const { line, record } of readRecords(path, this.tally)) {
      while ((spans.at(-1)?.to ?? line) < line) spans.pop();
      const isRolledBack = line >= (spans.at(-1)?.from ?? Infinity);
      countRecord(this.tally, line, () => (isRolledBack ? ["leftOut", "(rolled back)"] : this.take(record)));
      for (const event of this.recorder.take()) yield event;
    }
    this.recorder.endTurn();
    yield* this.recorder.take();
  }

  private take(record: JsonObject): Outcome {
    const { type, timestamp, payload, hearth } = records.envelope(records.enveloped(record), this.tally);
    this.recorder.at = timeOf(timestamp) ?? this.recorder.at;
    this.model = hearth?.model ?? this.model;
    if (type === "response_item") return this.item(payload, hearth?.failed ?? undefined);
    if (type === "event_msg") return this.event(payload);
    if (type === "compacted") return this.compacted(payload);
    if (type === "session_meta") records.sessionMeta(payload, this.tally);
    else if (type === "turn_context") this.model = records.turnContext(payload, this.tally).model ?? this.model;
    else if (type === "token_usage_record") {
      const { usage, model } = records.usageRecord(payload, this.tally);
      if (model && this.recorder.lastReply) this.recorder.lastReply.model = model;
      this.hasUsageRecords = true;
      this.used(usage);
    } else return leftOutIf(records.LEFT_OUT_RECORDS, type);
    return ["carried", type];
  }

  private item(item: JsonObject, failed: boolean | undefined): Outcome {
    const type = textOf(item.type) ?? "";
    if (type === "message") return this.message(item);
    if (type === "reasoning") {
      const { summary, content } = records.reasoning(item, this.tally);
      const text = [...(summary ?? []), ...(content ?? [])].map((part) => part.text).join("\n\n");
      if (!text) return ["leftOut", "response_item/reasoning"];
      this.reply([{ type: "thinking", text }]);
    } else if (type === "agent_message") {
      const content = contentOf(records.agentMessage(item, this.tally).content, this.tally);
      if (this.found.header.parentId && !this.recorder.isInTurn) this.recorder.prompt(content);
      else this.recorder.context("codex", content.texts.join("\n"));
      this.replyNumber++;
    } else if (records.CALLS.has(type)) {
      const { call_id: id, name, arguments: json, input: script, action } = records.call(item, this.tally);
      const given = json ?? action ?? { input: script ?? "" };
      const input = typeof given === "string" ? (parseObject(given || "{}") ?? { input: given }) : given;
      this.calls.set(id, { input });
      this.reply([{ type: "tool_call", id, name: name ?? "shell", input }]);
    } else if (records.OUTPUTS.has(type)) {
      const { call_id: id, output } = records.output(item, this.tally);
      // Our own exports say whether a call failed, and hold its text as it is.
      const isOurs = failed !== undefined && (typeof output === "string" || Array.isArray(output));
      const { ok, content } = isOurs
        ? { ok: !failed, content: contentOf(output, this.tally) }
        : outputOf(output, this.tally);
      this.recorder.result(id, ok && !this.calls.get(id)?.failed, content);
      this.calls.delete(id);
      this.replyNumber++;
    } else return leftOutIf(records.LEFT_OUT_ITEMS, item.type, "response_item/");
    return ["carried", `response_item/${type}`];
  }

  private message(item: JsonObject): Outcome {
    if (item.role === "user") {
      const { typed, news } = userContent(item, this.tally);
      if (typed) {
        this.recorder.prompt(typed);
        this.calls.clear();
        this.remember(typed.texts.join("\n"));
      }
      for (const text of news) this.recorder.context("codex", text);
      this.replyNumber++;
      return typed || news.length > 0 ? ["carried", "message/user"] : ["leftOut", "message/user (Codex's setting)"];
    }
    const { role, content } = records.message(item, this.tally);
    if (role !== "assistant") return ["leftOut", `message/${role}`];
    this.reply(contentOf(content, this.tally).texts.map((text) => ({ type: "text", text })));
    return ["carried", "message/assistant"];
  }

  private event(event: JsonObject): Outcome {
    const spawn = records.spawnIn(event);
    if (spawn) {
      const { callId, ...child } = spawn;
      const prompt = textOf(this.calls.get(callId)?.input.message) ?? textOf(event.prompt) ?? "";
      this.recorder.spawned(callId, { ...child, prompt });
    } else if (event.type === "token_count") {
      const { info } = records.tokenCount(event, this.tally);
      const total = info?.total_token_usage.total_tokens ?? this.totalTokens;
      // The same counts are announced again whenever the rate limits change.
      if (info && total !== this.totalTokens && !this.hasUsageRecords) this.used(info.last_token_usage);
      this.totalTokens = total;
      if (!this.hasUsageRecords) this.replyNumber++;
    } else if (event.type === "task_complete" || event.type === "turn_complete") this.recorder.endTurn();
    else if (event.type === "turn_aborted") this.recorder.endTurn("cancelled", textOf(event.reason));
    else if (event.type !== "thread_name_updated" && !this.markFailure(event)) {
      return leftOutIf(records.LEFT_OUT_EVENTS, event.type, "event_msg/");
    }
    return ["carried", `event_msg/${event.type}`];
  }

  /** A command inside a script has an id of its own. It belongs to the open call whose script holds its text. */
  private markFailure(event: JsonObject): boolean {
    const { id, call_id, status, exit_code, success, command, result } = objectOf(event.item ?? event);
    const isBadStatus = status === "failed" || status === "declined";
    if (!isBadStatus && !Number(exit_code) && success !== false && !objectOf(result).Err) return false;
    const scripts = [...this.calls.values()].filter(({ input }) => typeof input.input === "string");
    const quoted = JSON.stringify(String(Array.isArray(command) ? command.at(-1) : command)).slice(1, -1);
    const call =
      this.calls.get(String(call_id ?? id)) ??
      scripts.find(({ input }) => String(input.input).includes(quoted)) ??
      (scripts.length === 1 ? scripts[0] : undefined);
    if (call) call.failed = true;
    return call !== undefined;
  }

  private compacted(payload: JsonObject): Outcome {
    const { message, replacement_history: history } = records.compacted(payload, this.tally);
    if (!message) {
      this.recorder.warn("Codex compacted here, with a summary that only OpenAI can read. The whole history is kept.");
      return ["leftOut", "compacted (encrypted)"];
    }
    const said = history?.filter((item) => item.role === "user");
    const last = said?.at(-1);
    const endsWithSummary = last && JSON.stringify(last.content ?? "").includes(JSON.stringify(message).slice(1, -1));
    if (endsWithSummary) said?.pop();
    const userWords = said?.flatMap((item) => userContent(item, this.tally).typed?.texts.join("\n") ?? []);
    const sizes = { keptMessages: 0, tokensBefore: 0, tokensAfter: 0 };
    this.recorder.compacted({ cause: "limit", summary: message, userWords: userWords ?? [...this.prompts], ...sizes });
    return ["carried", "compacted"];
  }

  private remember(prompt: string): void {
    this.prompts.push(prompt);
    this.promptCharacters += prompt.length + 1;
    while (this.promptCharacters > MOST_QUOTED_CHARACTERS && this.prompts.length > 1) {
      this.promptCharacters -= (this.prompts.shift()?.length ?? 0) + 1;
    }
  }

  private reply(blocks: Block[]): void {
    const reply = this.recorder.reply(this.replyNumber, this.model, blocks);
    reply.usage = this.unplacedUsage.reduce(plus, reply.usage);
    this.unplacedUsage = [];
  }

  /** Some versions count a reply before they write it, and others after. */
  private used(tokens: records.Tokens): void {
    const reply = this.recorder.lastReply;
    if (reply) reply.usage = plus(reply.usage, tokens);
    else this.unplacedUsage.push(tokens);
    this.replyNumber++;
  }
}

/** Codex counts cached tokens as input too. */
function plus(usage: Usage, tokens: records.Tokens): Usage {
  const [read, written] = [tokens.cached_input_tokens ?? 0, tokens.cache_write_input_tokens ?? 0];
  return {
    input: usage.input + Math.max(0, (tokens.input_tokens ?? 0) - read - written),
    output: usage.output + (tokens.output_tokens ?? 0),
    cacheRead: usage.cacheRead + read,
    cacheWrite: usage.cacheWrite + written,
  };
}
