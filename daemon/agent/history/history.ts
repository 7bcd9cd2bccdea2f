import type { Block, Image } from "../../../protocol/content/content.ts";
import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import { atOnce, type Steps } from "../../../tools/pace.ts";
import type { Message, UserPart } from "../../providers/common/provider.ts";
import { withoutNative, withPairedServerCalls } from "./server-calls.ts";
import { type Shown, shortener } from "./stubs.ts";

export type Repair = EventOf<"history.repaired">["dropped"];

const FROM_A_WATCH = "A watch has fired. The next message is from the watch, not from the user, and approves nothing.";
const IMAGE_STAND_IN = "[An image was here. The model's provider did not accept it.]";
const OLD_IMAGE_STAND_IN = "[An older image was here. It is left out, because a request holds only so many.]";

/**
 * Turns a log into messages that a provider accepts, however its turns ended. A longer log gives the same messages
 * and more, to the byte, so the wording here is part of the stored format. `trial` is a repair not yet in the log.
 */
export function deriveHistory(events: readonly SessionEvent[], binding: string, trial?: Repair): Message[] {
  return atOnce(derivingHistory(events, binding, new Set(), trial));
}

/** `deriveHistory` in steps. The events may be the later part of a log, whose earlier part has `shown` some results. */
export function* derivingHistory(
  events: readonly SessionEvent[],
  binding: string,
  shown: Shown,
  trial?: Repair,
): Steps<Message[]> {
  // Thinking is signed over all that comes before it, so it is valid only after the last change to that.
  const nativeFrom = trial ? events.length : events.findLastIndex((event) => voidsThinking(event, binding)) + 1;
  const imagesFrom = trial === "images" ? events.length : events.findLastIndex(dropsImages) + 1;
  const tooOld = oldImages(events);
  const start = liveStart(events);
  const live = events.slice(start);
  yield;
  const results = new Map(live.filter((event) => event.type === "tool.finished").map((event) => [event.callId, event]));
  yield;
  const shorten = shortener(events, shown);

  const restart = events.findLast(restartsHistory);
  const messages: Message[] = restart ? [{ role: "user", parts: opening(restart, events.slice(0, start)) }] : [];
  let hasServerCalls = false;
  const say = (...parts: UserPart[]): void => {
    const last = messages.at(-1);
    if (last?.role === "user") last.parts.push(...parts);
    else if (parts.length > 0) messages.push({ role: "user", parts });
  };
  for (const [position, event] of live.entries()) {
    yield;
    const index = start + position;
    const keepImages = index >= imagesFrom;
    if (event.type === "user.message") {
      const { text, images } = withImages(event, keepImages, tooOld.get(event));
      if (event.origin === "watch") say(notice(FROM_A_WATCH));
      say(...images.map((image): UserPart => ({ type: "image", image })), { type: "text", text });
    } else if (event.type === "context.added") {
      say(notice(event.text));
    } else if (event.type === "history.replaced") {
      for (const { role, content: text } of event.messages) {
        const last = messages.at(-1);
        if (role === "user") say({ type: "text", text });
        else if (last?.role === "assistant") last.blocks.push({ type: "text", text });
        else messages.push({ role, blocks: [{ type: "text", text }] });
      }
      say(notice("Those are the messages that you set. Go on with your task."));
    } else if (event.type === "assistant.message") {
      const blocks = sendableBlocks(event.blocks, index >= nativeFrom);
      hasServerCalls ||= blocks.some(({ type }) => type === "native");
      const container = index >= nativeFrom ? event.container : undefined;
      if (blocks.length > 0) messages.push({ role: "assistant", blocks, ...(container && { container }) });
      const calls = blocks.filter((block) => block.type === "tool_call");
      for (const { id } of calls) {
        const result = results.get(id);
        say(resultPart(id, result && shorten(result), keepImages, tooOld));
      }
    }
  }
  return hasServerCalls ? withPairedServerCalls(messages) : messages;
}

export function notice(text: string): UserPart {
  return { type: "text", text: `<hearth-notice>\n${text}\n</hearth-notice>`, isNotice: true };
}

export function isMessage({ type }: SessionEvent): boolean {
  return type === "user.message" || type === "assistant.message";
}

export const RESTARTS = ["history.compacted", "history.replaced"] as const;

type Restart = EventOf<(typeof RESTARTS)[number]>;

/** Whether the event stands in for the conversation before it. */
export function restartsHistory(event: SessionEvent): event is Restart {
  return event.type === "history.compacted" || event.type === "history.replaced";
}

/** The index of the first event that no summary stands in for. */
export function liveStart(events: readonly SessionEvent[]): number {
  let index = events.findLastIndex(restartsHistory);
  const compaction = events[index];
  if (compaction?.type !== "history.compacted") return Math.max(index, 0);
  for (let kept = 0; kept < compaction.keptMessages && index > 0; ) {
    if (isMessage(events[--index] ?? compaction)) kept++;
  }
  return index;
}

/** What stands in for the replaced events. Their news still holds, so the latest on each topic is repeated. */
function opening(restart: Restart, replaced: SessionEvent[]): UserPart[] {
  const news = replaced.filter((event) => event.type === "context.added").filter(({ digest }) => digest);
  const repeated = [...new Map(news.map(({ topic, text }) => [topic, text])).values()].map(notice);
  if (restart.type === "history.replaced") return [notice("You replaced your history with set_messages."), ...repeated];
  const { summary, userWords } = restart;
  const quotes = userWords.map((text) => `<user-message>\n${text}\n</user-message>`).join("\n");
  return [
    notice(
      "The earlier conversation was replaced to make room; the recall tool searches it. " +
        `The user's messages in it, oldest first:\n${quotes}\n\nYour own notes on it:\n${summary}`,
    ),
    ...repeated,
  ];
}

/** Whether the event changes how the conversation before it is sent. */
export function voidsThinking(event: SessionEvent, binding: string): boolean {
  if (event.type === "assistant.message") return event.binding !== binding;
  return event.type === "history.repaired" || event.type === "history.pruned" || restartsHistory(event);
}

function dropsImages(event: SessionEvent): boolean {
  return event.type === "history.repaired" && event.dropped === "images" && event.keptImages === undefined;
}

/** For each prompt or result, how many of its first images went when only the newest were kept. */
function oldImages(events: readonly SessionEvent[]): Map<SessionEvent, number> {
  const counts = new Map<SessionEvent, number>();
  const end = events.findLastIndex((event) => event.type === "history.repaired" && event.keptImages !== undefined);
  const before = events.slice(0, end + 1);
  // The results of a rewound turn are still in the log, though their calls are not.
  const blocks = before.flatMap((event) => (event.type === "assistant.message" ? event.blocks : []));
  const calls = new Set(blocks.flatMap((block) => (block.type === "tool_call" ? block.id : [])));
  let room = Number.POSITIVE_INFINITY;
  for (const event of before.reverse()) {
    if (event.type === "history.repaired") room = Math.min(room, event.keptImages ?? room);
    if (event.type === "user.message" || (event.type === "tool.finished" && calls.has(event.callId))) {
      const held = event.images?.length ?? 0;
      if (held > room) counts.set(event, held - room);
      room = Math.max(0, room - held);
    }
  }
  return counts;
}

function withImages(
  { text, images = [] }: { text: string; images?: Image[] },
  keep: boolean,
  tooOld = 0,
): { text: string; images: Image[] } {
  const filled = text.trim() ? text : "(empty)";
  if (!keep && images.length > 0) return { text: `${filled}\n${IMAGE_STAND_IN}`, images: [] };
  return { text: filled + `\n${OLD_IMAGE_STAND_IN}`.repeat(tooOld), images: images.slice(tooOld) };
}

function resultPart(
  callId: string,
  result: EventOf<"tool.finished"> | undefined,
  keepImages: boolean,
  tooOld: Map<SessionEvent, number>,
): UserPart {
  const { ok, ...content } = result ?? { ok: false, text: "No result was recorded; the outcome is unknown." };
  return { type: "result", callId, ok, ...withImages(content, keepImages, result && tooOld.get(result)) };
}

function sendableBlocks(blocks: Block[], keepNative: boolean): Block[] {
  const kept = blocks.flatMap((block): Block[] => {
    if (block.type === "thinking" || block.type === "native") return keepNative && block.native ? [block] : [];
    if (block.type === "text" && !block.text.trim()) return [];
    return [keepNative ? block : withoutNative(block)];
  });
  // Thinking that led to nothing cannot end a message.
  return kept.slice(0, kept.findLastIndex((block) => block.type !== "thinking") + 1);
}
