import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import { memo } from "../../../protocol/memo.ts";
import type { Message } from "../../providers/common/provider.ts";
import { BYTES_PER_TOKEN, blockTokens, messageTokens, partTokens } from "../../providers/common/tokens.ts";
import { hasFailed, isEndedCommand, isTestRun, stepsOf } from "../history/commands.ts";
import { growingHistory } from "../history/growing.ts";
import { liveStart } from "../history/history.ts";
import { originalOf, SHORTEST_REPLACED } from "../history/stubs.ts";
import type { ModelContext } from "../model/ask.ts";

type Result = EventOf<"tool.finished">;

/** What a token costs to read from the cache and to write to it, in input tokens. */
const READ_PRICE = 0.1;
const WRITE_PRICE = 1.25;
/** The results of this many of the last replies stay. */
const FRESH_REPLIES = 4;
const MOST_FAILURES_KEPT = 3;
/** Pruning also drops the model's thinking, which a smaller saving is not worth. */
const LEAST_TOKENS = 4000;
/** A warm cache is broken only for this much. Short tasks end before a smaller saving has paid. */
const LEAST_TOKENS_WHEN_WARM = 15_000;
/** The saving must earn back the broken cache within this many requests. */
const PAYBACK_REQUESTS = 10;
const STUB_TOKENS = 20;
/** Their results are somebody's words, which go on holding however old they are. */
const LASTING_TOOLS = ["ask_user", "spawn_agents"];
const INSTRUCTIONS = /^read (.*\/)?(SKILL|AGENTS|CLAUDE)\.md(:\d+)?$/;

interface Stale {
  callIds: string[];
  /** What the stubs would save in each request. */
  tokens: number;
  /** What it has cost so far to read these results from the cache. */
  paid: number;
  /** What the next request would have to write to the cache again. */
  rewritten: number;
}

/**
 * Nobody knows how many requests are still to come, so results go once carrying them has cost as much as breaking the
 * cache would. The longer a conversation has run, the likelier it is to run as long again and earn that back.
 */
export function pruneIfItPays(turn: ModelContext): boolean {
  const isCold = isCacheCold(turn);
  const least = isCold ? LEAST_TOKENS : LEAST_TOKENS_WHEN_WARM;
  if (mostToFree(turn) < least) return false;
  const stale = findStale(turn);
  if (isCold) return stale.tokens >= least && prune(turn, stale);
  const price = stale.rewritten * (WRITE_PRICE - READ_PRICE);
  const paysSoon = stale.tokens * READ_PRICE * PAYBACK_REQUESTS >= price;
  return stale.tokens >= least && stale.paid >= price && paysSoon && prune(turn, stale);
}

/** Prunes only if that frees `tokens`. Otherwise a summary is due, which is better written from whole results. */
export function pruneToFree(turn: ModelContext, tokens: number): boolean {
  const stale = findStale(turn);
  return stale.tokens >= tokens && prune(turn, stale);
}

function prune({ turnId, transcript }: ModelContext, { callIds, tokens }: Stale): true {
  transcript.append({ type: "history.pruned", turnId, callIds, tokensSaved: tokens });
  return true;
}

function isCacheCold({ transcript, binding }: ModelContext): boolean {
  const expiresAt = transcript.last("request.served")?.expiresAt ?? Infinity;
  return expiresAt <= Date.now() || transcript.last("assistant.message")?.binding !== binding;
}

/** A bound that is quick to find, and settles most rounds. */
function mostToFree({ transcript, binding }: ModelContext): number {
  return growingHistory(transcript.events, binding).reduce((sum, message) => sum + prunableIn(message), 0);
}

const prunableIn = memo((message: Message): number =>
  (message.role === "user" ? message.parts : [])
    .map((part) => (part.type === "result" ? partTokens(part) : 0))
    .filter((tokens) => tokens * BYTES_PER_TOKEN >= SHORTEST_REPLACED)
    .reduce((sum, tokens) => sum + tokens, 0),
);

function findStale({ transcript: { events }, prefix, binding }: ModelContext): Stale {
  const stale: Stale = { callIds: [], tokens: 0, paid: 0, rewritten: 0 };
  const live = events.slice(liveStart(events));
  const fresh = live.filter((event) => event.type === "assistant.message").slice(-FRESH_REPLIES);
  // What the provider's own search found goes with the thinking, and no stub could bring it back.
  const isSearching = fresh.some(({ blocks }) => blocks.some(({ type }) => type === "native"));
  if (fresh.length < FRESH_REPLIES || isSearching || !prefix.tools.some(({ name }) => name === "recall")) return stale;

  const results = resultsIn(live);
  const needed = new Set(stillNeeded([...results.values()], fresh[0]?.seq ?? 0).map(originalOf));
  const messages = growingHistory(events, binding);
  const going = new Set<string>();
  let repliesSince = messages.filter(({ role }) => role === "assistant").length;
  for (const message of messages) {
    if (message.role === "assistant") repliesSince--;
    for (const part of message.role === "user" ? message.parts : []) {
      const result = part.type === "result" && results.get(part.callId);
      if (!result || needed.has(originalOf(result))) continue;
      if (partTokens(part) * BYTES_PER_TOKEN >= SHORTEST_REPLACED) going.add(originalOf(result));
      // A repeat goes with its original, or it would show in full.
      if (!going.has(originalOf(result))) continue;
      const saved = partTokens(part) - STUB_TOKENS;
      stale.callIds.push(result.callId);
      stale.tokens += saved;
      stale.paid += saved * repliesSince * READ_PRICE;
    }
  }
  // The last reply and its results have to be written in any case.
  return {
    ...stale,
    rewritten: messages.slice(0, -2).reduce((sum, message) => sum + withoutThinking(message), -stale.tokens),
  };
}

/** In tokens. */
const withoutThinking = memo((message: Message): number =>
  message.role === "user"
    ? messageTokens([message])
    : message.blocks.reduce(
        (sum, block) => sum + (block.type === "text" || block.type === "tool_call" ? blockTokens(block) : 0),
        0,
      ),
);

/** By call id. The results of a rewound turn are still in the log, though their calls are not. */
function resultsIn(events: SessionEvent[]): Map<string, Result> {
  const blocks = events.flatMap((event) => (event.type === "assistant.message" ? event.blocks : []));
  const calls = new Set(blocks.flatMap((block) => (block.type === "tool_call" ? block.id : [])));
  const results = events.filter((event) => event.type === "tool.finished").filter(({ callId }) => calls.has(callId));
  return new Map(results.map((result) => [result.callId, result]));
}

/** The newest results, the last test run, and the last few commands that failed and have not been run since. */
function stillNeeded(results: Result[], freshFrom: number): Result[] {
  const failing = new Map<string, Result>();
  for (const result of results) {
    for (const step of stepsOf(result).filter(isEndedCommand)) {
      failing.delete(step.summary);
      if (hasFailed(step)) failing.set(step.summary, result);
    }
  }
  return [
    ...results.filter(({ seq, tool }) => seq > freshFrom || LASTING_TOOLS.includes(tool)),
    ...results.filter((result) => stepsOf(result).some(({ summary }) => INSTRUCTIONS.test(summary))),
    ...results.filter((result) => stepsOf(result).some(isTestRun)).slice(-1),
    ...[...failing.values()].slice(-MOST_FAILURES_KEPT),
  ];
}
