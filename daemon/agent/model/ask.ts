import type { CompactionCause } from "../../../protocol/content/event-parts.ts";
import type { Prefix } from "../../../protocol/content/prefix.ts";
import type { Settings } from "../../../protocol/settings/settings.ts";
import { TurnStopped } from "../../log/ending.ts";
import type { Transcript } from "../../log/transcript.ts";
import type { Rest } from "../../log/turn.ts";
import {
  type Message,
  ModelError,
  type ModelRequest,
  type Provider,
  type Reply,
  type ReplyListener,
} from "../../providers/common/provider.ts";
import type { FrozenPrefix } from "../../store/prefixes.ts";
import { deriveHistory, type Repair } from "../history/history.ts";
import type { EarlyReads } from "./early-reads.ts";
import { withRetries } from "./retry.ts";

/** The part of a turn's context that it takes to ask the model. */
export interface ModelContext extends ReplyListener {
  /** Runs the user's `beforeCompact` hooks. */
  beforeCompact(cause: CompactionCause): Promise<void>;
  turnId: string;
  transcript: Transcript;
  rest: Rest;
  provider: Provider;
  prefix: Prefix & Pick<FrozenPrefix, "isPortable">;
  /** Names the provider, model and prefix together. */
  binding: string;
  settings: Settings;
  /** In tokens, if it is known. */
  contextWindow: number | undefined;
  /** How the user can give the model a larger window, if there is a way. */
  toWiden?: string;
  earlyReads?: Pick<EarlyReads, "feed" | "reset">;
}

const LEFT_OUT: Record<Repair, string> = {
  thinking: "the conversation's thinking",
  images: "the conversation's images",
  schemas: "a part of the tools' schemas",
};

/** A prefix from before schemas were made portable is replayed as it was stored, until that is found not to work. */
export function keepsRawSchemas({ prefix, transcript }: Pick<ModelContext, "prefix" | "transcript">): boolean {
  return !prefix.isPortable && !transcript.last("history.repaired", ({ dropped }) => dropped === "schemas");
}

/** Gets a whole reply, with retries. Attempts that fail are withdrawn in the log, and a refusal stops the turn. */
export async function askModel(request: ModelRequest, turn: ModelContext): Promise<Reply> {
  const reply = await send(request, turn).catch((error: unknown) => sendRepaired(request, turn, error));
  if (reply.stop !== "refusal") return reply;
  throw new TurnStopped(`The model refused: ${reply.refusal ?? "it gave no reason"}`, "refusal");
}

/** An error's wording is no contract, so each repair that could help is tried, and kept only if it does. */
async function sendRepaired(request: ModelRequest, turn: ModelContext, error: unknown): Promise<Reply> {
  if (!isInvalid(error)) throw error;
  const { transcript, binding } = turn;
  const repairs = repairsFor(request.messages);
  for (const repair of request.rawSchemas ? [...repairs, "schemas" as const] : repairs) {
    const messages = deriveHistory(transcript.events, binding, repair);
    const rawSchemas = request.rawSchemas && repair !== "schemas";
    try {
      const reply = await send({ ...request, messages, rawSchemas }, turn);
      const text = `The request was accepted only without ${LEFT_OUT[repair]}, now left out. ${error.message}`;
      transcript.append({ type: "history.repaired", dropped: repair }, { type: "notice", level: "warning", text });
      return reply;
    } catch (again) {
      if (!isInvalid(again)) throw again;
    }
  }
  throw error;
}

function isInvalid(error: unknown): error is ModelError {
  return error instanceof ModelError && error.kind === "invalid";
}

/** The likelier cause first: an image that has just been added, else thinking, else an older image. */
function repairsFor(messages: Message[]): Repair[] {
  const hasImage = (message: Message): boolean =>
    message.role === "user" &&
    message.parts.some((part) => part.type === "image" || (part.type === "result" && part.images.length > 0));
  const hasNative = (message: Message): boolean =>
    message.role === "assistant" && message.blocks.some((block) => block.native);
  if (messages.slice(-1).some(hasImage)) return ["images"];
  const repairs: Repair[] = messages.some(hasNative) ? ["thinking"] : [];
  return messages.some(hasImage) ? [...repairs, "images"] : repairs;
}

function send(request: ModelRequest, turn: ModelContext): Promise<Reply> {
  return retrying(() => attempt(request, turn), turn);
}

/** For a request that is no part of the conversation, so nothing of it streams. */
export function sendQuietly(request: ModelRequest, turn: ModelContext): Promise<Reply> {
  const whole = { ...request, rawSchemas: keepsRawSchemas(turn) };
  return retrying(() => turn.provider.complete(whole, { signal: turn.signal, onDelta: () => {} }), turn);
}

/** Each retry is logged, so that clients can count down to it. */
export function retrying<Result>(
  request: () => Promise<Result>,
  turn: Pick<ModelContext, "turnId" | "transcript" | "settings" | "signal" | "rest">,
): Promise<Result> {
  const { turnId, transcript, settings, signal, rest } = turn;
  return withRetries(request, {
    rest,
    maxRetries: settings.maxRetries,
    signal,
    onRetry: (attempt, delayMs, reason) =>
      transcript.append({ type: "request.retrying", turnId, attempt, delayMs, reason }),
  });
}

async function attempt(request: ModelRequest, turn: ModelContext): Promise<Reply> {
  const { turnId, transcript, provider, signal } = turn;
  let streamed: { text: string; thinking: string } | undefined;
  const onDelta: ReplyListener["onDelta"] = (kind, text, tool) => {
    streamed ??= { text: "", thinking: "" };
    if (kind !== "tool_input") streamed[kind] += text;
    else turn.earlyReads?.feed(tool ?? "", text);
    turn.onDelta(kind, text, tool);
  };
  const withdraw = (): void => {
    if (streamed) transcript.append({ type: "assistant.withdrawn", turnId, ...streamed });
    streamed = undefined;
    turn.earlyReads?.reset();
  };
  const reply = await provider
    .complete(request, { signal, onCounted: turn.onCounted, onDelta, onWithdraw: withdraw })
    .catch((error: unknown) => {
      withdraw();
      throw error;
    });
  if (reply.stop === "refusal") withdraw();
  return reply;
}
