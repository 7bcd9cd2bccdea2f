import type { Socket } from "node:net";
import { LIMITS } from "../../../protocol/limits.ts";

const CONGESTED_BYTES = 256 * 1024;
// A burst can put even a quick reader far behind, so only one that also stays put for this long is cut off.
// It is counted in ticks, so that time in which the daemon itself was too busy to write is not held against it.
const STALL = { ticks: 8, tickMs: 250 };

/** The sending half of a connection. It never queues much: senders ask `isCongested` and hold back. */
export class Outbox {
  private owed = 0;
  private stall: NodeJS.Timeout | undefined;
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly socket: Socket,
    onDrain: () => void,
    private readonly onStall: () => void,
  ) {
    socket.on("close", () => this.release());
    socket.on("drain", () => {
      this.release();
      onDrain();
    });
  }

  get isCongested(): boolean {
    return this.socket.writableLength > CONGESTED_BYTES;
  }

  /** What is sent in one tick goes out in one write. */
  send(frame: Buffer): void {
    const { socket } = this;
    if (!socket.writable) return;
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    socket.write(frame);
  }

  owe(bytes: number): void {
    if (!this.isCongested) return;
    this.owed += bytes;
    if (this.owed <= LIMITS.queueBytes || this.stall) return;
    let ticks = 0;
    this.stall = setInterval(() => {
      if (++ticks === STALL.ticks) this.onStall();
    }, STALL.tickMs);
  }

  /** Always yields to the event loop, so that a long replay holds nobody else up. */
  drained(): Promise<void> {
    return new Promise((resolve) => {
      if (this.isCongested && !this.socket.destroyed) this.waiting.push(() => setImmediate(resolve));
      else setImmediate(resolve);
    });
  }

  private release(): void {
    this.owed = 0;
    clearInterval(this.stall);
    this.stall = undefined;
    for (const wake of this.waiting.splice(0)) wake();
  }
}
