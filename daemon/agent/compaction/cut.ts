import type { SessionEvent } from "../../../protocol/events/events.ts";
import { middleCut } from "../../../protocol/text.ts";
import { BYTES_PER_TOKEN, messageTokens, textTokens } from "../../providers/common/tokens.ts";
import { deriveHistory, isMessage, liveStart } from "../history/history.ts";
import { prunedCalls } from "../history/stubs.ts";

const SHORTEST_QUOTE = 400;

/** Where to cut a conversation: before a prompt or a reply, and so never between a call and its result. */
export interface Cut {
  keptMessages: number;
  /** The index of the first event that stays. */
  index: number;
  keptTokens: number;
}

/** Keeps the last messages that fit `budget`, and always the prompt of `turnId` if it has had no reply yet. */
export function chooseCut(events: readonly SessionEvent[], budget: number, turnId: string): Cut {
  const cut: Cut = { keptMessages: 0, index: events.length, keptTokens: 0 };
  const pruned = prunedCalls(events);
  let isUnanswered = true;
  for (let index = events.length - 1, first = liveStart(events); index >= first; index--) {
    const event = events[index];
    if (!event || !isMessage(event)) continue;
    isUnanswered &&= event.type === "user.message" && event.turnId === turnId;
    const round = events.slice(index, cut.index).filter(({ type }) => type !== "history.compacted");
    // A stub is about as long as what stands in for a missing result.
    const sent = round.filter((each) => each.type !== "tool.finished" || !pruned.has(each.callId));
    const keptTokens = cut.keptTokens + messageTokens(deriveHistory(sent, "", "thinking"));
    if (keptTokens > budget && !isUnanswered) break;
    Object.assign(cut, { keptMessages: cut.keptMessages + 1, index, keptTokens });
  }
  return cut;
}

/**
 * The user's messages, word for word, within `budget` tokens. If they do not all fit, the longest lose their middles
 * first, since those hold pasted logs; then the oldest go, except the very first, which set the task.
 */
export function userWords(events: readonly SessionEvent[], budget: number): string[] {
  const all = events.flatMap((event) => (event.type === "user.message" ? event.text : []));
  const size = (texts: string[]): number => texts.reduce((sum, text) => sum + textTokens(text), 0);
  let words = all;
  for (let length = budget * BYTES_PER_TOKEN; size(words) > budget && length >= SHORTEST_QUOTE; length >>= 1) {
    words = all.map((text) => middleCut(text, length));
  }
  let over = size(words) - budget;
  let dropped = 0;
  while (over > 0 && dropped < words.length - 1) over -= textTokens(words[++dropped] ?? "");
  return dropped > 0 ? words.toSpliced(1, dropped, `[${dropped} messages are left out here.]`) : words;
}
