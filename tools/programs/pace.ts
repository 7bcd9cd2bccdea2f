import type { Readable } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";

const BYTES_PER_MS = 8 * 1024;
const PIECES_PER_MS = 5;
/** This many milliseconds' worth may come at once. */
const BURST_MS = 4000;
const SHORTEST_REST_MS = 20;
/** A writer that has left this much of its allowance unused has come to a pause. */
const PAUSE_MS = 1000;
const FLOOD_MS = 10_000;

/** Keeps one writer to a small share of the daemon's thread. While the reader rests, the full pipe holds the writer. */
export class Pace {
  private paidUntil = Number.NEGATIVE_INFINITY;
  private heldSince: number | undefined;

  /** The writer has been held back for ten seconds without a pause. */
  get isFlood(): boolean {
    return this.heldSince !== undefined && performance.now() - this.heldSince > FLOOD_MS;
  }

  /** Counts one chunk or message, and returns how many milliseconds the reader must rest. */
  charge(bytes: number): number {
    const now = performance.now();
    if (this.paidUntil < now - PAUSE_MS) this.heldSince = undefined;
    this.paidUntil = Math.max(this.paidUntil, now - BURST_MS) + bytes / BYTES_PER_MS + 1 / PIECES_PER_MS;
    if (this.paidUntil <= now) return 0;
    this.heldSince ??= now;
    return Math.max(this.paidUntil - now, SHORTEST_REST_MS);
  }

  /** Charges, and lets others have the thread at least once. */
  rest(bytes: number): Promise<void> {
    const ms = this.charge(bytes);
    return ms > 0 ? sleep(ms) : setImmediate();
  }
}

interface Pacing {
  /** While this is false the stream runs free. */
  applies?(): boolean;
  onFlood?(): void;
}

/** Makes a stream flow, at a `Pace`. */
export function pace(stream: Readable, { applies, onFlood }: Pacing): void {
  const rate = new Pace();
  stream.on("data", ({ length }: string | Buffer) => {
    const ms = applies?.() === false ? 0 : rate.charge(length);
    if (ms === 0) return;
    if (rate.isFlood) onFlood?.();
    stream.pause();
    setTimeout(() => stream.resume(), ms);
  });
}
