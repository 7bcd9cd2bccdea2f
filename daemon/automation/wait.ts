import { once } from "node:events";
import type { Trigger } from "../../protocol/content/watch.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import type { Caller } from "../log/caller.ts";
import { sleepUntil } from "../log/clock.ts";
import { firstStateOf } from "./new-watch.ts";
import { PathHints } from "./path-hints.ts";
import { describeChange, stateOf } from "./path-state.ts";
import { describeTime } from "./schedule.ts";
import type { Watches } from "./watches.ts";

type Outcome = Result<"watch/wait">;

/** Gives a wait its time limit, and ends it when its client goes. */
export async function within(
  seconds: number,
  closed: AbortSignal,
  wait: (signal: AbortSignal) => Promise<Outcome>,
): Promise<Outcome> {
  const over = new AbortController();
  const signal = AbortSignal.any([closed, over.signal]);
  const timeUp = async (): Promise<Outcome> => {
    await sleepUntil(Date.now() + seconds * 1000, signal);
    return { hasFired: false, text: `Nothing happened within ${seconds} s.` };
  };
  return Promise.race([wait(signal), timeUp()]).finally(() => over.abort());
}

export async function nextFiring(watches: Watches, watchId: string, signal: AbortSignal): Promise<Outcome> {
  const [hasFired, text] = await once(watches.outcomes, watchId, { signal });
  return { hasFired, text };
}

/** Waits with no session and no row. */
export async function happening(on: Trigger, cwd: string, caller: Caller, signal: AbortSignal): Promise<Outcome> {
  const { nextAt, path, version = null } = firstStateOf(on, cwd, caller);
  if (nextAt) {
    await sleepUntil(nextAt, signal);
    return { hasFired: true, text: describeTime("cron" in on ? on.cron : undefined, nextAt, Date.now()) };
  }
  if (!path || !("file" in on))
    throw new HearthError("InvalidParams", "A job or a forge needs a session. Add a watch there, and wait for its id.");
  return new Promise((resolve) => {
    const hints = new PathHints(() => {
      const now = stateOf(path).version;
      if (now !== version) resolve({ hasFired: true, text: describeChange(on.file, version, now) });
    });
    hints.add(path);
    signal.addEventListener("abort", () => hints.keepOnly([]));
  });
}
