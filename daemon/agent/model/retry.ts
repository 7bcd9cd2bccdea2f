import { setTimeout as sleep } from "node:timers/promises";
import type { Rest } from "../../log/turn.ts";
import { ModelError } from "../../providers/common/provider.ts";

const MOST_MALFORMED_RETRIES = 2;
// Enough for a local server that is restarting. One that was never started is not worth a minute.
const MOST_ABSENT_RETRIES = 3;
const FIRST_DELAY_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
// A server that asks for a longer wait is saying that a quota is spent.
const LONGEST_RETRY_AFTER_MS = 10 * 60_000;
/** A patient turn shows a wait as sleep from this length on. */
const SHORTEST_SLEEP_MS = 2000;
const LONGEST_SLEEP_BACKOFF_MS = 5 * 60_000;
/** For one request: long enough for a monthly quota. */
const MOST_SLEEP_MS = 32 * 86_400_000;

export interface RetryPolicy {
  maxRetries: number;
  signal: AbortSignal;
  rest: Rest;
  onRetry(attempt: number, delayMs: number, reason: string): void;
}

/** The only retry layer: the SDKs' own are switched off. */
export async function withRetries<Result>(attempt: () => Promise<Result>, policy: RetryPolicy): Promise<Result> {
  const { signal, rest } = policy;
  const giveUpAt = Date.now() + MOST_SLEEP_MS;
  let malformed = 0;
  let transient = 0;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ModelError)) throw error;
      if (error.kind === "malformed") {
        if (malformed++ === MOST_MALFORMED_RETRIES) throw error;
        policy.onRetry(malformed + transient, 0, error.message);
        continue;
      }
      const patientMs = rest.isPatient() ? patientDelay(error, transient, policy) : undefined;
      const isPatient = patientMs !== undefined && Date.now() + patientMs < giveUpAt;
      const delayMs = Math.round(isPatient ? patientMs : usualDelay(error, transient, policy));
      transient++;
      if (isPatient && delayMs >= SHORTEST_SLEEP_MS) await rest.sleepUntil(Date.now() + delayMs, error.message);
      else {
        policy.onRetry(malformed + transient, delayMs, error.message);
        await sleep(delayMs, undefined, { signal });
      }
    }
  }
}

/** Throws if the request is not to be sent again. */
function usualDelay(error: ModelError, retries: number, { maxRetries }: RetryPolicy): number {
  const most = error.kind === "absent" ? Math.min(maxRetries, MOST_ABSENT_RETRIES) : maxRetries;
  if (!mayPass(error) || retries >= most) throw error;
  const delayMs = error.retryAfterMs ?? backoff(retries, LONGEST_BACKOFF_MS);
  if (delayMs <= LONGEST_RETRY_AFTER_MS) return delayMs;
  throw new ModelError("quota", `${error.message} It asks for a wait of ${Math.ceil(delayMs / 60_000)} minutes.`);
}

/** Nothing, for a failure that no wait will mend. */
function patientDelay(error: ModelError, retries: number, { maxRetries }: RetryPolicy): number | undefined {
  const named = error.retryAfterMs;
  if (!mayPass(error) && (error.kind !== "quota" || named === undefined)) return undefined;
  const backoffMs = backoff(retries, LONGEST_SLEEP_BACKOFF_MS);
  // A server that keeps asking for no wait at all is not asked without pause for ever.
  return retries < maxRetries ? (named ?? backoffMs) : Math.max(named ?? 0, backoffMs);
}

function mayPass({ kind }: ModelError): boolean {
  return kind === "transient" || kind === "absent";
}

function backoff(retries: number, longestMs: number): number {
  return Math.min(longestMs, FIRST_DELAY_MS * 2 ** retries) * (0.5 + Math.random() / 2);
}
