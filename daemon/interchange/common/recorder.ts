import type { Block, Image, Usage } from "../../../protocol/content/content.ts";
import type { CompactionCause, TurnStatus } from "../../../protocol/content/event-parts.ts";
import { inspectImage } from "../../../protocol/content/image.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import { oneLine } from "../../../protocol/text.ts";
import { newId } from "../../store/sqlite/ids.ts";
import { CallIds, validToolName } from "./call-ids.ts";
import type { ConversationEvent } from "./conversation.ts";

export interface Content {
  texts: string[];
  images: Image[];
}

interface OpenCall {
  callId: string;
  tool: string;
  summary: string;
  at: number;
}

type Reply = Extract<ConversationEvent, { type: "assistant.message" }>;

export interface Compaction {
  cause: CompactionCause;
  summary: string;
  userWords: string[];
  keptMessages: number;
  tokensBefore: number;
  tokensAfter: number;
}

export const NO_RESULT = "No result was recorded; the outcome is unknown.";
const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const MOST_HELD_EVENTS = 1000;

/** Adds an image if a model can be shown it, and otherwise a line that says why not. */
export function addImage(content: Content, base64: string | undefined): void {
  const found = base64 ? inspectImage(Buffer.from(base64, "base64")) : undefined;
  if (found && "image" in found) content.images.push(found.image);
  else content.texts.push(`[An image is left out: ${found?.problem ?? "the log holds no readable copy of it"}.]`);
}

/** Turns what an importer finds into well-formed turns, in which each call has a valid id and exactly one result. */
export class Recorder {
  /** How many prompts and replies there have been. */
  messages = 0;
  private readonly ready: ConversationEvent[] = [];
  /** The last reply and all since then: more of it may come, even after the results of its first calls. */
  private held: { key: unknown; reply: Reply; after: ConversationEvent[] } | undefined;
  private readonly calls = new Map<string, OpenCall>();
  private readonly ids = new CallIds();
  private turnId: string | undefined;

  /** `at` is the time of the record being read. */
  constructor(public at: number) {}

  /** The events that can no longer change. */
  take(): ConversationEvent[] {
    return this.ready.splice(0);
  }

  get isInTurn(): boolean {
    return this.turnId !== undefined;
  }

  prompt({ texts, images }: Content): void {
    this.endTurn();
    this.messages++;
    const said = { text: texts.join("\n"), ...(images.length > 0 && { images }) };
    this.add({ type: "user.message", turnId: this.turn(), promptId: newId(), ...said });
  }

  /** Something that the model was told, though not by the user. */
  context(topic: string, text: string): void {
    const ours = /^<hearth-notice>\n(.*)\n<\/hearth-notice>$/s.exec(text)?.[1];
    this.add({ type: "context.added", topic, text: ours ?? text });
  }

  warn(text: string): void {
    this.add({ type: "notice", level: "warning", text });
  }

  /** Parts in a row that have the same `key` are one reply. Returns it, for the importer to set its usage. */
  reply(key: unknown, model: string, blocks: Block[]): Reply {
    if (!this.held || this.held.key !== key) {
      this.release();
      // Providers want the user to speak first.
      if (this.messages++ === 0) this.context("import", "The log does not hold the start of this conversation.");
      const start = { turnId: this.turn(), model, binding: "imported", at: this.at, usage: NO_USAGE };
      this.held = { key, reply: { type: "assistant.message", ...start, blocks: [] }, after: [] };
    }
    for (const block of blocks) this.held.reply.blocks.push(this.opened(block));
    return this.held.reply;
  }

  get lastReply(): Reply | undefined {
    return this.held?.reply;
  }

  result(foreignId: string, ok: boolean, { texts, images }: Content): void {
    const call = this.calls.get(foreignId);
    const text = texts.join("\n");
    if (!call) {
      this.context("import", `A tool's result, whose call is not in the log:\n${text}`);
      return;
    }
    this.calls.delete(foreignId);
    const { at, ...about } = call;
    const shown = { outcome: oneLine(text, 60), ms: Math.max(0, this.at - at), ...(images.length > 0 && { images }) };
    this.add({ type: "tool.finished", turnId: this.turn(), ...about, ok, text, ...shown });
  }

  spawned(foreignId: string, child: { childSessionId: string; agent: string; prompt: string }): void {
    const callId = this.calls.get(foreignId)?.callId ?? foreignId;
    this.add({ type: "agent.spawned", turnId: this.turn(), callId, ...child });
  }

  compacted(compaction: Compaction): void {
    this.release();
    this.add({ type: "history.compacted", turnId: this.turn(), ...compaction });
  }

  endTurn(status: TurnStatus = "completed", reason?: string): void {
    if (this.turnId === undefined) return;
    const isCut = status === "completed" && this.calls.size > 0;
    for (const id of this.calls.keys()) this.abandon(id);
    this.release();
    const end = isCut ? { status: "interrupted" as const, reason: "A call has no result in the log." } : { status };
    this.add({ type: "turn.ended", turnId: this.turnId, ...(reason && { reason }), ...end });
    this.turnId = undefined;
  }

  private opened(block: Block): Block {
    if (block.type !== "tool_call") return block;
    if (this.calls.has(block.id)) this.abandon(block.id);
    const [callId, tool] = [this.ids.claim(block.id), validToolName(block.name)];
    const subject = Object.values(block.input).find((value) => typeof value === "string") ?? "";
    this.calls.set(block.id, { callId, tool, summary: `${tool} ${oneLine(subject, 100)}`.trim(), at: this.at });
    return { ...block, id: callId, name: tool };
  }

  private abandon(foreignId: string): void {
    this.result(foreignId, false, { texts: [NO_RESULT], images: [] });
  }

  private turn(): string {
    if (this.turnId === undefined) {
      this.turnId = newId();
      this.add({ type: "turn.started", turnId: this.turnId });
    }
    return this.turnId;
  }

  private add(event: EventBody): void {
    if (this.held?.after.length === MOST_HELD_EVENTS) this.release();
    (this.held?.after ?? this.ready).push({ ...event, at: this.at });
  }

  private release(): void {
    if (this.held) this.ready.push(this.held.reply, ...this.held.after);
    this.held = undefined;
  }
}
