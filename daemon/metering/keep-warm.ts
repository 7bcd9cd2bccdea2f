import { setTimeout as sleep } from "node:timers/promises";
import { dollars } from "../../protocol/content/money.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Counted } from "../providers/common/provider.ts";
import type { Meter } from "./meter.ts";

const LEAD_MS = 30_000;
// A timer stands still while the machine sleeps and the cache does not, so the clock is watched instead.
const CHECK_EVERY_MS = 500;

export interface Warming {
  stop(): Promise<void>;
}

/** Most calls are over before the first look at the clock, and then all this has cost one timer. */
export function keepWarm(meter: Meter, warm: () => Promise<Counted>, signal: AbortSignal): Warming {
  let begun: { over: AbortController; done: Promise<void> } | undefined;
  const timer = setTimeout(() => {
    const over = new AbortController();
    begun = { over, done: renew(meter, warm, AbortSignal.any([over.signal, signal])) };
    // Whoever stops the warming hears of its failure.
    begun.done.catch(() => {});
  }, CHECK_EVERY_MS);
  return {
    async stop() {
      clearTimeout(timer);
      begun?.over.abort();
      await begun?.done;
    },
  };
}

/**
 * Renews the last request's cache shortly before each expiry, until `over` aborts or the turn's `keepWarmUsd` would be
 * passed. A renewal that is under way then is finished and recorded. A failure is a warning, and ends the warming.
 */
async function renew(meter: Meter, warm: () => Promise<Counted>, over: AbortSignal): Promise<void> {
  try {
    for (;;) {
      const last = meter.served().at(-1);
      if (last?.expiresAt === undefined) return;
      while (Date.now() < last.expiresAt - LEAD_MS) await sleep(CHECK_EVERY_MS, undefined, { signal: over });
      // Too late: writing it again now would cost as much as the miss that it is meant to save.
      if (over.aborted || Date.now() >= last.expiresAt) return;

      meter.requireBudget();
      await requireRoom(meter, last);
      const sentAt = Date.now();
      await meter.record({ ...(await warm()), purpose: "warm", sentAt, isRepair: false, hasTtl: true });
    }
  } catch (error) {
    if (!over.aborted) meter.warnOnce(`The cache is no longer kept warm. ${messageOf(error)}`);
  }
}

async function requireRoom(meter: Meter, { model, usage }: Counted): Promise<void> {
  const { keepWarmUsd } = meter.parts.settings;
  const renewal = { input: usage.input, output: 0, cacheRead: usage.cacheRead + usage.cacheWrite, cacheWrite: 0 };
  const { usd } = await meter.price({ model, usage: renewal });
  if (usd === null) throw new Error(`The price of ${model} is unknown, so keepWarmUsd cannot be enforced.`);
  const spent = meter.served().reduce((sum, { purpose, cost }) => sum + (purpose === "warm" ? cost.knownUsd : 0), 0);
  if (spent + usd > keepWarmUsd) throw new Error(`Renewing it would pass keepWarmUsd (${dollars(keepWarmUsd)}).`);
}
