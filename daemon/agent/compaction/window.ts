import { ModelError, type Reply } from "../../providers/common/provider.ts";
import { restartsHistory } from "../history/history.ts";
import { keepImagesWithinLimit } from "../model/image-limit.ts";
import { askModel, type ModelParts } from "../model/ask.ts";
import { TurnStopped } from "../../log/ending.ts";
import { compact, doesNotFit, usedBy } from "./compact.ts";

/** Some servers refuse a request whose `maxTokens` passes the window, so a reply is offered most of what is left. */
const REPLY_SHARE = 0.9;

/** Gets the next reply, compacting first if the request would pass `compactAt`. An overflow comes back as its error. */
export async function askWithinWindow(parts: ModelParts): Promise<Reply | ModelError> {
  const { settings } = parts;
  keepImagesWithinLimit(parts);
  const maxTokens = Math.min(settings.maxTokens, await roomForReply(parts));
  try {
    const reply = await askModel({ ...parts, settings: { ...settings, maxTokens } });
    return reply.stop === "length" && maxTokens < settings.maxTokens ? { ...reply, stop: "context" } : reply;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    if (error.kind === "overflow") return error;
    if (error.kind === "invalid" && (await compactOnSuspicion(parts))) return askWithinWindow(parts);
    throw error;
  }
}

/**
 * Servers word an overflow in many ways, so a refusal of a request that has grown since the last accepted one may be
 * one. A compacted request has not grown, so this is tried once.
 */
async function compactOnSuspicion(parts: ModelParts): Promise<boolean> {
  const last = parts.transcript.events.findLast(
    (event) => event.type === "assistant.message" || restartsHistory(event),
  );
  if (last?.type !== "assistant.message") return false;
  return compact(parts, "overflow", { isGuess: true }).catch((error: unknown) => {
    // With the summary refused too, size is not the cause, and the first error says more.
    if (error instanceof TurnStopped) return false;
    throw error;
  });
}

async function roomForReply(parts: ModelParts): Promise<number> {
  const { contextWindow: window, settings } = parts;
  if (window === undefined) return Number.POSITIVE_INFINITY;
  let used = usedBy(parts);
  if (used > window * settings.compactAt && (await compact(parts, "limit"))) used = usedBy(parts);
  if (used >= window) throw doesNotFit(parts);
  return Math.ceil((window - used) * REPLY_SHARE);
}
