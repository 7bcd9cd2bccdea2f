import type { Prefix } from "../../../protocol/content/prefix.ts";
import { TurnStopped } from "../../log/ending.ts";
import { type Message, ModelError, type ModelRequest } from "../../providers/common/provider.ts";
import { deriveHistory, notice } from "../history/history.ts";
import { withPairedServerCalls } from "../history/server-calls.ts";
import { type ModelContext, sendQuietly } from "../model/ask.ts";
import { digestOf } from "./digest.ts";

const LONGEST_SUMMARY_WORDS = 2000;
const MOST_SUMMARY_TOKENS = 16_000;
/** The shares of the window that a digest may take, tried in turn. */
const DIGEST_SHARES = [0.6, 0.3, 0.15, 0.05];
const GUESSED_SHARE = 0.3;

const BARE_PREFIX: Prefix = {
  system: "You are a software engineer, and you write exact notes on your own work.",
  tools: [],
  serverSearch: false,
};

function instruction(words: number, focus: string | undefined): string {
  return `This conversation is about to be replaced by your notes on it. Write them so that you could go on as if \
nothing had happened. Call no tool, and do no more of the work. Use these headings:

Aim: what the user wants, and every constraint or preference that they gave.
Decisions: what was chosen and why, and what was tried and did not work.
Files: each one that matters, by path, with what was changed or learnt in it.
State: the last commands and tests, and exactly what they showed.
Next: what remains, in order, starting with what you were about to do.

Carry over whatever still holds from earlier notes. Keep names, paths, numbers and error messages exact. The user's \
messages are kept separately, so do not copy them. Stay under ${words} words.${focus ? `\n\nThe user adds: ${focus}` : ""}`;
}

export interface SummaryTask {
  window: number;
  /** The tokens that the whole conversation takes. */
  used: number;
  focus?: string;
  /** Size may not be the trouble at all, so one attempt will do. */
  isGuess?: boolean;
}

/** Asks for a summary. It appends nothing to the history, so a failure leaves that as it was. */
export async function summarize(turn: ModelContext, { window, used, focus, isGuess }: SummaryTask): Promise<string> {
  const { transcript, binding, prefix, settings } = turn;
  const ask = instruction(Math.min(LONGEST_SUMMARY_WORDS, Math.floor(window / 20)), focus);
  const maxTokens = Math.min(settings.maxTokens, MOST_SUMMARY_TOKENS, Math.floor(window / 8));
  const messages = deriveHistory(transcript.events, binding);
  let problem = "";

  const attempt = async (request: Omit<ModelRequest, "purpose">): Promise<string | undefined> => {
    try {
      const { stop, blocks, refusal } = await sendQuietly({ purpose: "summary", ...request }, turn);
      const text = blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
      if (stop === "end" && text.trim() && !blocks.some(({ type }) => type === "tool_call")) return text.trim();
      problem = stop === "refusal" ? `The model refused: ${refusal ?? "no reason"}` : "No whole summary came back.";
    } catch (error) {
      if (!(error instanceof ModelError && ["overflow", "invalid", "malformed"].includes(error.kind))) throw error;
      problem = error.message;
    }
    return undefined;
  };

  // As long as it fits, the conversation is sent as it is, because nearly all of that is read from the cache.
  if (used + maxTokens < window) {
    const summary = await attempt({
      prefix,
      messages: withPairedServerCalls(withNotice(messages, ask)),
      settings: { ...settings, maxTokens },
    });
    if (summary) return summary;
  }
  for (const share of isGuess ? [GUESSED_SHARE] : DIGEST_SHARES) {
    const text = `<conversation>\n${digestOf(messages, Math.floor(Math.min(window * share, used)))}</conversation>\n\n${ask}`;
    const summary = await attempt({
      prefix: BARE_PREFIX,
      messages: [{ role: "user", parts: [{ type: "text", text }] }],
      settings: { ...settings, maxTokens, effort: "low" },
    });
    if (summary) return summary;
  }
  throw new TurnStopped(
    `The conversation could not be summarised, and is unchanged. ${problem}\n` +
      "Go on with a model that has a larger window, fork the session at an earlier turn, or start a new one.",
  );
}

function withNotice(messages: Message[], text: string): Message[] {
  const last = messages.at(-1);
  return last?.role === "user"
    ? messages.with(-1, { role: "user", parts: [...last.parts, notice(text)] })
    : [...messages, { role: "user", parts: [notice(text)] }];
}
