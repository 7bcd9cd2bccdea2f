import type { EventOf } from "../../../protocol/events/events.ts";
import { memo } from "../../../protocol/memo.ts";
import { inStretches, type Steps } from "../../../tools/pace.ts";
import type { Message, UserPart } from "../../providers/common/provider.ts";
import { BYTES_PER_TOKEN, blockTokens, messageTokens, partTokens } from "../../providers/common/tokens.ts";
import { hasFailed, isEndedCommand, isTestRun, stepsOf } from "../history/commands.ts";
import { growingHistory } from "../history/growing.ts";
import { liveStart } from "../history/history.ts";
import { resultsOf } from "../history/results.ts";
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
const MESSAGES_A_STEP = 100;
/** Their results are somebody's words, which go on holding however old they are. */
const LASTING_TOOLS = ["ask_user", "spawn_agents"];
const INSTRUCTIONS = /^read (.*\/)?(SKILL|AGENTS|CLAUDE)\.md(:\d+)?$/;

interface Saving {
  /** What the stubs would save in each request. */
  tokens: number;
  /** What it has cost so far to read these results from the cache. */
  paid: number;
  /** What the next request would have to write to the cache again. */
  rewritten: number;
}

interface Stale extends Saving {
  callIds: string[];
}

/**
 * Nobody knows how many requests are still to come, so results go once carrying them has cost as much as breaking the
 * cache would. The longer a conversation has run, the likelier it is to run as long again and earn that back.
 */
export async function pruneIfItPays(turn: ModelContext): Promise<boolean> {
  const isCold = isCacheCold(turn);
  const pays = ({ tokens, paid, rewritten }: Saving): boolean => {
    if (isCold) return tokens >= LEAST_TOKENS;
    const price = rewritten * (WRITE_PRICE - READ_PRICE);
    return tokens >= LEAST_TOKENS_WHEN_WARM && paid >= price && tokens * READ_PRICE * PAYBACK_REQUESTS >= price;
  };
  if (!pays(await inStretches(bestCase(turn)))) return false;
  const stale = await inStretches(findingStale(turn));
  return pays(stale) && prune(turn, stale);
}

/** Prunes only if that frees `tokens`. Otherwise a summary is due, which is better written from whole results. */
export async function pruneToFree(turn: ModelContext, tokens: number): Promise<boolean> {
  const stale = await inStretches(findingStale(turn));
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

/** As if no result were still needed. That is quick to find, and settles most rounds. */
function* bestCase({ transcript, binding }: ModelContext): Steps<Saving> {
  const messages = growingHistory(transcript, binding);
  let [tokens, paid] = [0, 0];
  for (const [index, message] of messages.entries()) {
    if (index % MESSAGES_A_STEP === 0) yield;
    if (message.role === "assistant") paid += tokens * READ_PRICE;
    else tokens += prunableIn(message);
  }
  return { tokens, paid, rewritten: (yield* cachedTokens(messages)) - tokens };
}

const prunableIn = memo((message: Message): number =>
  (message.role === "user" ? message.parts : [])
    .map((part) => (part.type === "result" ? partTokens(part) : 0))
    .filter((tokens) => tokens * BYTES_PER_TOKEN >= SHORTEST_REPLACED)
    .reduce((sum, tokens) => sum + tokens, 0),
);

function* findingStale({ transcript, prefix, binding }: ModelContext): Steps<Stale> {
  const stale: Stale = { callIds: [], tokens: 0, paid: 0, rewritten: 0 };
  const start = transcript.events[liveStart(transcript.events)]?.seq ?? 0;
  const replies = transcript.all("assistant.message");
  const fresh = replies.slice(-FRESH_REPLIES).filter(({ seq }) => seq >= start);
  // What the provider's own search found goes with the thinking, and no stub could bring it back.
  const isSearching = fresh.some(({ blocks }) => blocks.some(({ type }) => type === "native"));
  if (fresh.length < FRESH_REPLIES || isSearching || !prefix.tools.some(({ name }) => name === "recall")) return stale;

  const messages = growingHistory(transcript, binding);
  const { byCall } = resultsOf(transcript);
  const resultOf = (part: UserPart) => (part.type === "result" ? byCall.get(part.callId) : undefined);
  const partsOf = (message: Message): UserPart[] => (message.role === "user" ? message.parts : []);
  yield;
  const sent = messages.flatMap(partsOf).flatMap((part) => resultOf(part) ?? []);
  const needed = new Set((yield* stillNeeded(sent, fresh[0]?.seq ?? 0)).map(originalOf));
  const going = new Set<string>();
  let repliesSince = messages.filter(({ role }) => role === "assistant").length;
  for (const message of messages) {
    yield;
    if (message.role === "assistant") repliesSince--;
    for (const part of partsOf(message)) {
      const result = resultOf(part);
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
  return { ...stale, rewritten: (yield* cachedTokens(messages)) - stale.tokens };
}

/** The last reply and its results have to be written in any case. */
function* cachedTokens(messages: Message[]): Steps<number> {
  let tokens = 0;
  for (const [index, message] of messages.slice(0, -2).entries()) {
    if (index % MESSAGES_A_STEP === 0) yield;
    tokens += withoutThinking(message);
  }
  return tokens;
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

/** The newest results, the last test run, and the last few commands that failed and have not been run since. */
function* stillNeeded(results: Result[], freshFrom: number): Steps<Result[]> {
  const needed: Result[] = [];
  const failing = new Map<string, Result>();
  let lastTestRun: Result[] = [];
  for (const result of results) {
    yield;
    const steps = stepsOf(result);
    const isLasting = LASTING_TOOLS.includes(result.tool) || steps.some(({ summary }) => INSTRUCTIONS.test(summary));
    if (isLasting || result.seq > freshFrom) needed.push(result);
    if (steps.some(isTestRun)) lastTestRun = [result];
    for (const step of steps.filter(isEndedCommand)) {
      failing.delete(step.summary);
      if (hasFailed(step)) failing.set(step.summary, result);
    }
  }
  return [...needed, ...lastTestRun, ...[...failing.values()].slice(-MOST_FAILURES_KEPT)];
}
