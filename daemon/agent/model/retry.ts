import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "../../providers/common/provider.ts";

const MOST_MALFORMED_RETRIES = 2;
// Enough for a local server that is restarting. One that was never started is not worth a minute.
const MOST_ABSENT_RETRIES = 3;
const FIRST_DELAY_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
// A server that asks for a longer wait is saying that a quota is spent.
const LONGEST_RETRY_AFTER_MS = 10 * 60_000;

export interface RetryPolicy {
  maxRetries: number;
  signal: AbortSignal;
  onRetry(attempt: number, delayMs: number, reason: string): void;
}

/** The only retry layer: the SDKs' own are switched off. */
export async function withRetries<Result>(attempt: () => Promise<Result>, policy: RetryPolicy): Promise<Result> {
  const { maxRetries, signal } = policy;
  let malformed = 0;
  let transient = 0;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ModelError)) throw error;
      let delayMs = 0;
      const most = error.kind === "absent" ? Math.min(maxRetries, MOST_ABSENT_RETRIES) : maxRetries;
      const mayPass = error.kind === "transient" || error.kind === "absent";
      if (mayPass && transient < most) delayMs = error.retryAfterMs ?? backoff(transient);
      else if (error.kind !== "malformed" || malformed === MOST_MALFORMED_RETRIES) throw error;
      if (delayMs > LONGEST_RETRY_AFTER_MS) {
        throw new ModelError("quota", `${error.message} It asks for a wait of ${Math.ceil(delayMs / 60_000)} minutes.`);
      }
      if (error.kind === "malformed") malformed++;
      else transient++;
      policy.onRetry(malformed + transient, Math.round(delayMs), error.message);
      await sleep(delayMs, undefined, { signal });
    }
  }
}

function backoff(retries: number): number {
  return Math.min(LONGEST_BACKOFF_MS, FIRST_DELAY_MS * 2 ** retries) * (0.5 + Math.random() / 2);
}
