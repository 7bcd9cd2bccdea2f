import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { HEARTBEAT } from "../wire/handshake.ts";
import { WEB_LIMITS } from "./limits.ts";

/** A page's WebSocket, read a message at a time. While nobody asks for the next one, the page has to wait. */
export class PageSocket {
  readonly closed: Promise<void>;
  /** Told when the page falls behind with what it is sent, and when it has caught up. */
  onPressure: (isBehind: boolean) => void = () => {};
  private readonly unread: string[] = [];
  private isBehind = false;
  private isStranger = true;
  private silentBeats = 0;
  private wake: () => void = () => {};

  constructor(
    private readonly socket: WebSocket,
    stream: Duplex,
  ) {
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    void this.closed.then(() => this.wake());
    // ws closes a socket that breaks its rules, with the code that says why.
    socket.on("error", () => {});
    socket.on("message", (data) => {
      if (!this.isOpen) return;
      if (this.unread.push(String(data)) > 1) socket.pause();
      this.wake();
    });
    let bytes = 0;
    stream.on("data", (chunk: Buffer) => {
      this.silentBeats = 0;
      bytes += chunk.length;
      if (this.isStranger && bytes > WEB_LIMITS.handshakeBytes) socket.terminate();
    });
    const deadline = setTimeout(() => this.isStranger && socket.terminate(), WEB_LIMITS.handshakeMs);
    void this.closed.then(() => clearTimeout(deadline));
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  /** Lifts the limits of the handshake. */
  admit(): void {
    this.isStranger = false;
  }

  /** The next message, parsed. Nothing once the socket has closed, which is what text that is not JSON leads to. */
  async read(): Promise<unknown> {
    while (this.isOpen && (this.unread.length === 0 || this.isBehind)) {
      if (this.unread.length === 0) this.socket.resume();
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    try {
      return this.isOpen ? JSON.parse(this.unread.shift() ?? "") : undefined;
    } catch {
      return this.close(1007);
    }
  }

  send(message: object): void {
    if (!this.isOpen) return;
    this.socket.send(JSON.stringify(message), () => this.weigh());
    this.weigh();
  }

  /** Shows the page that the connection lives, and ends one whose page no longer answers. */
  beat(): void {
    if (++this.silentBeats > WEB_LIMITS.missedHeartbeats) return this.drop();
    this.socket.ping();
    this.send({ jsonrpc: "2.0", method: HEARTBEAT.method });
  }

  close(code: number): void {
    this.socket.resume();
    this.socket.close(code);
    this.wake();
  }

  drop(): void {
    this.socket.terminate();
  }

  private weigh(): void {
    const isBehind = this.socket.bufferedAmount > WEB_LIMITS.unsentBytes;
    if (isBehind === this.isBehind) return;
    this.isBehind = isBehind;
    this.onPressure(isBehind);
    this.wake();
  }
}
