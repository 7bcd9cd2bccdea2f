import { setTimeout as sleep } from "node:timers/promises";

const LONGEST_NAP_MS = 5000;

/** Timers stand still while a machine is suspended, so a long wait looks at the clock now and then. */
export async function sleepUntil(at: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < at) await sleep(Math.min(at - Date.now(), LONGEST_NAP_MS), undefined, { signal });
}
