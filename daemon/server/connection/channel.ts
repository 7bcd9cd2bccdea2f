import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { Message, type MessageConnection } from "vscode-jsonrpc/node";
import { HearthError } from "../../../protocol/errors.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { encodeFrame, FrameDecoder } from "../../../protocol/wire/framing.ts";
import { createRpcEnd, type RpcEnd } from "../../../protocol/wire/rpc.ts";
import { type Incoming, type RequestId, readFrame } from "./incoming.ts";
import { Outbox } from "./outbox.ts";

// With this many unanswered, reading pauses. Nothing is refused, and a flood costs no memory.
const MOST_IN_FLIGHT = 64;
// After this long on one client's frames, the others get a turn.
const SLICE_MS = 10;
const LINGER_MS = 1000;
// How long a stalled client has to wake up and read why it was cut off.
const STALLED_LINGER_MS = 60_000;
// vscode-jsonrpc does not say when a notification has been handled, so each goes in as a request with this id.
const UNANSWERED = `notification ${Math.random()}`;

/**
 * JSON-RPC over one client's socket: framing, limits and backpressure. It knows no method.
 * Emits `over` when the client is refused, and when the socket closes.
 */
export class Channel extends EventEmitter<{ over: [] }> {
  readonly rpc: MessageConnection;
  readonly outbox: Outbox;
  /** The client has closed its sending half. It may still be reading. */
  hasEnded = false;
  private readonly end: RpcEnd;
  private readonly decoder = new FrameDecoder();
  private readonly inFlight = new Set<string>();
  /** The ids of the daemon's own requests that await a response. */
  private readonly asked = new Set<unknown>();
  private held: Incoming | undefined;
  /** Why the input cannot be followed any further. */
  private fault: HearthError | undefined;
  private isRefused = false;
  private isReadOut = true;
  private isYielding = false;

  constructor(
    readonly socket: Socket,
    /** Called whenever all that a half-closed client sent has been answered. */
    private readonly onAnswered: () => void,
    refusal?: HearthError,
  ) {
    super();
    this.outbox = new Outbox(
      socket,
      () => this.pump(),
      () => this.cutOff(),
    );
    this.end = createRpcEnd((message) => this.sendMessage(message));
    this.rpc = this.end.rpc;
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      this.rpc.dispose();
      this.emit("over");
    });
    socket.on("data", (chunk) => {
      if (this.isRefused) return;
      this.decoder.push(chunk);
      if (refusal) this.refuse(refusal);
      else this.pump();
    });
    socket.on("end", () => {
      this.hasEnded = true;
      this.decoder.end();
      this.pump();
    });
  }

  get isAnswered(): boolean {
    return this.isReadOut && this.inFlight.size === 0;
  }

  sendJson(json: string): void {
    this.outbox.send(encodeFrame(json, this.decoder.framing ?? "lines"));
  }

  /** Says why, and closes. Input is read and dropped for a moment, so that a client in mid-write gets to hear it. */
  refuse(error: HearthError, lingerMs = LINGER_MS, data?: object): void {
    this.isRefused = true;
    this.sendError(null, error, data);
    this.socket.resume().end();
    const linger = setTimeout(() => this.socket.destroy(), lingerMs).unref();
    this.socket.on("close", () => clearTimeout(linger));
    this.emit("over");
  }

  private cutOff(): void {
    const message = `This client fell over ${LIMITS.queueBytes} bytes behind. Connect again, and subscribe after your last seq.`;
    this.refuse(new HearthError("LimitExceeded", message), STALLED_LINGER_MS, { reconnect: true });
  }

  private sendMessage(message: Message): void {
    const isResponse = Message.isResponse(message);
    if (!isResponse || message.id !== UNANSWERED) this.sendJson(JSON.stringify(message));
    if (isResponse && this.inFlight.delete(String(message.id))) queueMicrotask(() => this.pump());
    if (Message.isRequest(message)) this.asked.add(message.id);
  }

  private sendError(id: RequestId | null, { code, message }: HearthError, data?: object): void {
    this.sendJson(JSON.stringify({ jsonrpc: "2.0", id, error: { code, message, data } }));
  }

  private pump(): void {
    if (this.isRefused || this.socket.destroyed) return;
    try {
      this.isReadOut = !this.fault && this.dispatch();
    } catch (error) {
      if (!(error instanceof HearthError)) throw error;
      this.fault = error;
      this.isReadOut = false;
    }
    // The requests that came before a fault get their replies first.
    if (this.fault && this.inFlight.size === 0) this.refuse(this.fault);
    else if (this.isReadOut) this.socket.resume();
    else this.socket.pause();
    if (this.hasEnded && this.isAnswered) setImmediate(this.onAnswered);
  }

  /** Hands on the frames that have arrived. Returns false if it had to hold some back. */
  private dispatch(): boolean {
    const sliceEnd = performance.now() + SLICE_MS;
    while (!this.isYielding && !this.outbox.isCongested && this.inFlight.size < MOST_IN_FLIGHT) {
      if (!this.held) {
        const frame = this.decoder.next();
        if (!frame) return true;
        this.held = readFrame(frame);
      }
      if (this.held && !this.accept(this.held)) return false;
      this.held = undefined;
      if (performance.now() > sliceEnd) this.yieldThread();
    }
    return false;
  }

  private yieldThread(): void {
    this.isYielding = true;
    setImmediate(() => {
      this.isYielding = false;
      this.pump();
    });
  }

  private accept(incoming: Incoming): boolean {
    if ("error" in incoming) {
      this.sendError(incoming.id, incoming.error);
      return true;
    }
    const { message } = incoming;
    if (Message.isResponse(message)) {
      if (this.asked.delete(message.id)) this.end.receive(message);
      return true;
    }
    // Editors send `$/cancelRequest` and the like, which must not hold up what follows.
    if (Message.isNotification(message) && message.method.startsWith("$/")) return true;
    const request = { ...message, id: incoming.requestId ?? UNANSWERED };
    // vscode-jsonrpc would lose a request whose id is in use, and scripts often number them all 1.
    if (this.inFlight.has(String(request.id))) return false;
    this.inFlight.add(String(request.id));
    this.end.receive(request);
    return true;
  }
}
