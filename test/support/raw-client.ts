import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { encodeFrame, FrameDecoder, type Framing } from "../../protocol/wire/framing.ts";
import { until } from "./processes.ts";
import type { Json } from "./script.ts";

export function request(id: number | string | undefined, method: string, params?: unknown): string {
  return JSON.stringify({ jsonrpc: "2.0", id, method, params });
}

/** A bare socket to the daemon, for what the library would never do: send bad bytes, half-close, stop reading. */
export class RawClient {
  readonly messages: Json[] = [];
  /** Resolves to `messages` once the socket has closed. */
  readonly closed: Promise<Json[]>;
  readonly socket: Socket;
  readonly #framing: Framing;
  #lastId = 0;

  static async open(path: string, framing: Framing = "lines"): Promise<RawClient> {
    const client = new RawClient(connect(path), framing);
    await once(client.socket, "connect");
    return client;
  }

  /** Writes the chunks one by one, half-closes, and returns all that comes back. */
  static async say(path: string, ...chunks: (string | Uint8Array)[]): Promise<Json[]> {
    const { socket, closed } = await RawClient.open(path);
    for (const [index, chunk] of chunks.entries()) {
      // Without a pause, the daemon would read most chunks together.
      if (index > 0) await new Promise((resolve) => setTimeout(resolve, 1));
      await new Promise((resolve) => socket.write(chunk, resolve));
    }
    socket.end();
    return closed;
  }

  private constructor(socket: Socket, framing: Framing) {
    this.socket = socket;
    this.#framing = framing;
    const decoder = new FrameDecoder(Number.POSITIVE_INFINITY);
    socket.on("error", () => {});
    socket.on("data", (chunk) => {
      decoder.push(chunk);
      for (let frame = decoder.next(); frame; frame = decoder.next()) this.messages.push(JSON.parse(frame.toString()));
    });
    this.closed = new Promise((resolve) => socket.on("close", () => resolve(this.messages)));
  }

  get events(): Json[] {
    return this.#paramsOf("session/event");
  }

  get deltas(): Json[] {
    return this.#paramsOf("session/delta");
  }

  /** Resolves to the whole response, whether it holds a result or an error. */
  call(method: string, params?: unknown): Promise<Json> {
    const id = ++this.#lastId;
    this.socket.write(encodeFrame(request(id, method, params), this.#framing));
    return until(() => this.messages.find((message) => message.id === id), 50_000);
  }

  #paramsOf(method: string): Json[] {
    return this.messages.filter((message) => message.method === method).map((message) => message.params);
  }
}
