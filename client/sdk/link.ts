import { once } from "node:events";
import { connect, type Socket } from "node:net";
import {
  type CancellationToken,
  ErrorCodes,
  type Message,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import { HearthError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Method, Params, Result } from "../../protocol/methods/methods.ts";
import { encodeFrame, FrameDecoder } from "../../protocol/wire/framing.ts";
import { createRpcEnd } from "../../protocol/wire/rpc.ts";

type Incoming = Message & {
  id?: unknown;
  method?: string;
  params?: unknown;
  error?: { code: number; message: string; data?: { reconnect?: boolean } };
};

/** One socket to the daemon. It does not outlive it. */
export class Link {
  readonly closed: Promise<void>;
  isClosed = false;
  /** The daemon said that it was stopping, as opposed to dying. */
  wasStopped = false;
  onNotification: (method: string, params: unknown) => void = () => {};
  private readonly rpc: MessageConnection;
  private refusal: HearthError | undefined;
  private readonly pending = new Set<() => void>();

  static async open(path: string, signal?: AbortSignal): Promise<Link> {
    const socket = connect({ path, signal });
    await once(socket, "connect");
    return new Link(socket, path);
  }

  private constructor(
    private readonly socket: Socket,
    path: string,
  ) {
    const decoder = new FrameDecoder(Number.POSITIVE_INFINITY);
    const end = createRpcEnd((message) => this.send(message));
    this.rpc = end.rpc;
    const next = (): Incoming | undefined => {
      try {
        const frame = decoder.next();
        return frame && JSON.parse(frame.toString());
      } catch {
        this.refuse(
          new HearthError("BadConfig", `What answers at ${path} is not a Hearth daemon. Check HEARTH_SOCKET.`),
        );
        return undefined;
      }
    };
    socket.on("data", (chunk) => {
      decoder.push(chunk);
      for (let message = next(); message; message = next()) if (!this.handleDirectly(message)) end.receive(message);
    });
    socket.on("error", () => socket.destroy());
    this.closed = new Promise((resolve) => socket.on("close", resolve)).then(() => this.finish());
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    if (this.isClosed) throw this.lost(method);
    let abandon = (): void => {};
    try {
      return await new Promise<Result<M>>((resolve, reject) => {
        abandon = () => reject(this.lost(method));
        this.pending.add(abandon);
        this.rpc.sendRequest<Result<M>>(method, params).then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof ResponseError && error.code === ErrorCodes.MessageWriteError)
        throw new HearthError("LimitExceeded", error.message);
      throw error instanceof ResponseError ? HearthError.fromCode(error.code, error.message) : error;
    } finally {
      this.pending.delete(abandon);
    }
  }

  /** Answers the daemon's requests of one kind. */
  serve<Request>(method: string, answer: (request: Request, cancelled: AbortSignal) => Promise<unknown>): void {
    this.rpc.onRequest(method, (request: Request, token: CancellationToken) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      return answer(request, cancelled.signal);
    });
  }

  close(): void {
    this.socket.destroy();
  }

  private send(message: Message): void {
    const frame = encodeFrame(JSON.stringify(message), "lines");
    if (frame.length > LIMITS.frameBytes)
      throw new Error(`The request is over the limit of ${LIMITS.frameBytes} bytes. Send less.`);
    this.socket.write(frame);
  }

  /** vscode-jsonrpc takes a turn of the event loop for each message, which a stream of deltas cannot afford. */
  private handleDirectly({ id, method, params, error }: Incoming): boolean {
    if (id === null && error?.data?.reconnect) this.close();
    else if (id === null && error) this.refuse(HearthError.fromCode(error.code, error.message));
    else if (method === "daemon/stopped") this.wasStopped = true;
    else if (method?.startsWith("session/") || method === "tools/output" || method === "log/progress")
      this.onNotification(method, params);
    else return false;
    return true;
  }

  private refuse(refusal: HearthError): void {
    this.refusal = refusal;
    this.close();
  }

  private lost(method: string): HearthError {
    const message = `The connection to the daemon was lost during ${method}, so its outcome is unknown.`;
    return this.refusal ?? new HearthError("Unreachable", message);
  }

  /** Replies that have arrived are still in vscode-jsonrpc's queue, which hands out one each turn of the event loop. */
  private async finish(): Promise<void> {
    this.isClosed = true;
    for (let turns = this.pending.size + 1; turns > 0; turns--) await new Promise(setImmediate);
    for (const abandon of this.pending) abandon();
    this.rpc.dispose();
  }
}
