import type { Settings } from "../../../protocol/settings/settings.ts";
import type { Transcript } from "../../log/transcript.ts";
import {
  type Message,
  ModelError,
  type ModelRequest,
  type Prefix,
  type Provider,
  type Reply,
  type ReplyListener,
} from "../../providers/common/provider.ts";
import type { FrozenPrefix } from "../../store/prefixes.ts";
import { deriveHistory, type Repair } from "../history/history.ts";
import { withRetries } from "./retry.ts";

export interface ModelParts extends ReplyListener {
  turnId: string;
  transcript: Transcript;
  provider: Provider;
  prefix: Prefix & Pick<FrozenPrefix, "isPortable">;
  /** Names the provider, model and prefix together. */
  binding: string;
  settings: Settings;
  /** In tokens, if it is known. */
  contextWindow: number | undefined;
  /** How the user can give the model a larger window, if there is a way. */
  toWiden?: string;
}

const LEFT_OUT: Record<Repair, string> = {
  thinking: "the conversation's thinking",
  images: "the conversation's images",
  schemas: "a part of the tools' schemas",
};

/** A prefix from before schemas were made portable is replayed as it was stored, until that is found not to work. */
export function keepsRawSchemas({ prefix, transcript }: Pick<ModelParts, "prefix" | "transcript">): boolean {
  return !prefix.isPortable && !transcript.last("history.repaired", ({ dropped }) => dropped === "schemas");
}

/** Gets the next whole reply to the transcript. Attempts that fail are withdrawn in the log. */
export async function askModel(parts: ModelParts): Promise<Reply> {
  const { transcript, binding } = parts;
  const messages = deriveHistory(transcript.events, binding);
  const rawSchemas = keepsRawSchemas(parts);
  try {
    return await send(messages, parts, rawSchemas);
  } catch (error) {
    if (!isInvalid(error)) throw error;
    // The error's wording is no contract, so each repair that could help is tried, and kept only if it does.
    for (const repair of [...repairsFor(messages), ...(rawSchemas ? (["schemas"] as const) : [])]) {
      try {
        const reply = await send(
          deriveHistory(transcript.events, binding, repair),
          parts,
          rawSchemas && repair !== "schemas",
        );
        const text = `The request was accepted only without ${LEFT_OUT[repair]}, now left out. ${error.message}`;
        transcript.append({ type: "history.repaired", dropped: repair }, { type: "notice", level: "warning", text });
        return reply;
      } catch (again) {
        if (!isInvalid(again)) throw again;
      }
    }
    throw error;
  }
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

function send(messages: Message[], parts: ModelParts, rawSchemas: boolean): Promise<Reply> {
  const { prefix, settings } = parts;
  return retrying(() => attempt({ purpose: "reply", prefix, messages, settings, rawSchemas }, parts), parts);
}

/** For a request that is no part of the conversation, so nothing of it streams. */
export function sendQuietly(request: ModelRequest, parts: ModelParts): Promise<Reply> {
  const whole = { ...request, rawSchemas: keepsRawSchemas(parts) };
  return retrying(() => parts.provider.complete(whole, { signal: parts.signal, onDelta: () => {} }), parts);
}

/** Each retry is logged, so that clients can count down to it. */
export function retrying<Result>(
  request: () => Promise<Result>,
  { turnId, transcript, settings, signal }: Pick<ModelParts, "turnId" | "transcript" | "settings" | "signal">,
): Promise<Result> {
  return withRetries(request, {
    maxRetries: settings.maxRetries,
    signal,
    onRetry: (attempt, delayMs, reason) =>
      transcript.append({ type: "request.retrying", turnId, attempt, delayMs, reason }),
  });
}

async function attempt(request: ModelRequest, parts: ModelParts): Promise<Reply> {
  const { turnId, transcript, provider, signal } = parts;
  let streamed: { text: string; thinking: string } | undefined;
  const onDelta: ReplyListener["onDelta"] = (kind, text, tool) => {
    streamed ??= { text: "", thinking: "" };
    if (kind !== "tool_input") streamed[kind] += text;
    parts.onDelta(kind, text, tool);
  };
  const withdraw = (): void => {
    if (streamed) transcript.append({ type: "assistant.withdrawn", turnId, ...streamed });
    streamed = undefined;
  };
  const reply = await provider
    .complete(request, { signal, onCounted: parts.onCounted, onDelta, onWithdraw: withdraw })
    .catch((error: unknown) => {
      withdraw();
      throw error;
    });
  if (reply.stop === "refusal") withdraw();
  return reply;
}
