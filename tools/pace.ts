import { setImmediate, setTimeout } from "node:timers/promises";
import type { FileChange } from "./file-change.ts";

const SLICE_MS = 5;
const LARGE_CHANGE = 1024 * 1024;

/** For long loops of blocking calls: await it each round, and other sessions keep moving and a cancel is heard. */
export function pacer(signal?: AbortSignal): () => Promise<void> {
  let since = performance.now();
  return async () => {
    signal?.throwIfAborted();
    if (performance.now() - since < SLICE_MS) return;
    await makeWay(since);
    since = performance.now();
  };
}

/** Synchronous calls are several times cheaper, so they are made in stretches that let other sessions in between. */
export async function forEachInStretches<Item>(items: Iterable<Item>, use: (item: Item) => void): Promise<void> {
  let start = performance.now();
  for (const item of items) {
    use(item);
    if (performance.now() - start < SLICE_MS) continue;
    await makeWay(start);
    start = performance.now();
  }
}

/** Work that yields wherever it can be put down for a moment. */
export type Steps<Result> = Generator<void, Result>;

export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** As `forEachInStretches`. Work that takes one stretch lets nothing in, and longer work is also followed by a pause. */
export async function inStretches<Result>(steps: Steps<Result>): Promise<Result> {
  const begun = performance.now();
  for (let start = begun; ; ) {
    const step = steps.next();
    if (step.done) {
      if (start > begun) await pause();
      return step.value;
    }
    if (performance.now() - start < SLICE_MS) continue;
    await makeWay(start);
    start = performance.now();
  }
}

/** After a stretch of work. One that overran, as when V8 collects, is not followed by another before waiting requests are served. */
export function makeWay(start: number): Promise<void> {
  return performance.now() - start > 2 * SLICE_MS ? pause() : setImmediate();
}

/** Lets other clients be served. A request needs several ticks. */
export function pause(): Promise<void> {
  return setTimeout(SLICE_MS);
}

/** Each pass over a large change blocks, so there is a pause between passes. */
export async function pauseIfLarge(changes: FileChange[]): Promise<void> {
  const bytes = changes.reduce((sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0), 0);
  if (bytes > LARGE_CHANGE) await pause();
}
