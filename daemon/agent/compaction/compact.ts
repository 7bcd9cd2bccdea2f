import type { CompactionCause } from "../../../protocol/content/event-parts.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import { TurnStopped } from "../../log/ending.ts";
import { BYTES_PER_TOKEN, estimateTokens, prefixTokens, textTokens } from "../../providers/common/tokens.ts";
import { growingHistory } from "../history/growing.ts";
import { deriveHistory, isMessage, liveStart } from "../history/history.ts";
import { contextParts, contextUsed } from "../history/size.ts";
import type { ModelContext } from "../model/ask.ts";
import { chooseCut, userWords } from "./cut.ts";
import { type SummaryTask, summarize } from "./summarize.ts";

/** The share of the free window that the last messages may take, and the user's words as much again. */
const KEPT_SHARE = 0.2;
const MOST_KEPT_TOKENS = 20_000;
/** Ahead of the limit, a compaction that would free less of the window than this is not worth its request. */
const LEAST_GAIN = 0.1;
const ASSUMED_WINDOW = 128_000;
const GO_ON = "Your last reply was cut short because the window was full. Go on from where it stopped.";

/** Replaces all but the last messages with a summary. Returns false if there is nothing that it could usefully cut. */
export async function compact(
  turn: ModelContext,
  cause: CompactionCause,
  task: Pick<SummaryTask, "focus" | "isGuess"> = {},
): Promise<boolean> {
  const { turnId, transcript, prefix, binding } = turn;
  const { events } = transcript;
  const used = usedBy(turn);
  // After an overflow the window is at most what was refused, whatever was believed of it.
  const window = Math.min(turn.contextWindow ?? Math.max(used, ASSUMED_WINDOW), cause === "overflow" ? used : Infinity);
  const { system, tools } = prefixTokens(prefix);
  // What is kept is measured by estimate, which for dense text or a coarse tokeniser is far below the server's count.
  const density = Math.min(
    BYTES_PER_TOKEN,
    used / estimateTokens({ prefix, messages: deriveHistory(events, binding) }),
  );
  const budget = Math.min(MOST_KEPT_TOKENS, Math.floor(((window - system - tools) * KEPT_SHARE) / density));
  const cut = chooseCut(events, cause === "requested" ? 0 : budget, turnId);
  const gain = used - system - tools - cut.keptTokens;
  if (budget <= 0 || !events.slice(liveStart(events), cut.index).some(isMessage)) return false;
  if (cause === "limit" && used < window && gain < window * LEAST_GAIN) return false;

  await turn.beforeCompact(cause);
  transcript.append({ type: "history.compacting", turnId, cause });
  const summary = await summarize(turn, { window, used, ...task });
  const words = userWords(events.slice(0, cut.index), budget);
  const endsInReply = deriveHistory(events, binding).at(-1)?.role === "assistant";
  const nudge: EventBody[] =
    endsInReply && cause !== "requested" ? [{ type: "context.added", topic: "turn", text: GO_ON }] : [];
  transcript.append(
    {
      type: "history.compacted",
      turnId,
      cause,
      summary,
      userWords: words,
      keptMessages: cut.keptMessages,
      tokensBefore: used,
      tokensAfter: system + tools + textTokens(summary + words.join("")) + cut.keptTokens,
    },
    ...nudge,
  );
  return true;
}

/** The stop for a request that compaction cannot make small enough. It names what takes the room. */
export function doesNotFit(turn: ModelContext, refusal?: Error): TurnStopped {
  const { transcript, prefix, binding, settings, contextWindow: window, toWiden } = turn;
  const messages = deriveHistory(transcript.events, binding);
  const largest = contextParts(prefix, messages).slice(0, 3);
  const isPrefix = estimateTokens({ prefix, messages: [] }) * 2 > estimateTokens({ prefix, messages });
  return new TurnStopped(
    (refusal ? `${refusal.message}\n` : "") +
      `The request does not fit the window of ${settings.model}${window ? ` (${window} tokens)` : ""}. ` +
      `Its largest parts are: ${largest.map(({ name, tokens }) => `${name}, about ${tokens} tokens`).join("; ")}.\n` +
      (isPrefix
        ? "Choose a model with a larger window, or shorten the instructions and start a new session."
        : "Send a shorter prompt, with long text in a file that it names, or choose a model with a larger window.") +
      (toWiden ? `\nFor a larger window: ${toWiden}` : ""),
  );
}

export function usedBy({ transcript, prefix, binding }: ModelContext): number {
  return contextUsed(transcript, prefix, growingHistory(transcript, binding));
}
