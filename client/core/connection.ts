import { ERRORS, HearthError, messageOf } from "../../protocol/errors.ts";
import type { Method, Params, Result } from "../../protocol/methods/methods.ts";
import type { RpcMessage, Transport } from "./transport.ts";

type RequestId = RpcMessage["id"];
type RequestHandler = (request: never, cancelled: AbortSignal) => Promise<unknown>;

/**
 * Typed calls over one transport, until the transport closes. vscode-jsonrpc is not used here because it takes a
 * turn of the event loop for each message, which a stream of deltas cannot afford.
 */
export class Connection {
  readonly closed: Promise<void>;
  isClosed = false;
  /** The daemon said that it was stopping, as opposed to dying. */
  wasStopped = false;
  onNotification: (method: string, params: unknown) => void = () => {};
  private refusal: HearthError | undefined;
  private lastId = 0;
  /** Each is given its call's response, or nothing if the transport closes first. */
  private readonly pending = new Map<RequestId, (response?: RpcMessage) => void>();
  private readonly handlers = new Map<string, RequestHandler>();
  private readonly serving = new Map<RequestId, AbortController>();

  constructor(private readonly transport: Transport) {
    this.closed = new Promise((resolve) => {
      transport.listen({
        onMessage: (message) => this.receive(message),
        onClose: (cause) => {
          this.isClosed = true;
          this.refusal ??= cause;
          for (const settle of this.pending.values()) settle();
          resolve();
        },
      });
    });
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    const response = this.isClosed ? undefined : await this.request(method, params);
    if (response?.error) throw HearthError.fromCode(response.error.code, response.error.message);
    if (response) return response.result as Result<M>;
    const message = `The connection to the daemon was lost during ${method}, so its outcome is unknown.`;
    throw this.refusal ?? new HearthError("Unreachable", message);
  }

  /** Answers the daemon's requests of one kind. */
  serve<Request>(method: string, answer: (request: Request, cancelled: AbortSignal) => Promise<unknown>): void {
    this.handlers.set(method, answer);
  }

  close(): void {
    this.transport.close();
  }

  private request(method: string, params: unknown): Promise<RpcMessage | undefined> {
    const id = ++this.lastId;
    return new Promise<RpcMessage | undefined>((resolve) => {
      this.pending.set(id, resolve);
      this.transport.send({ jsonrpc: "2.0", id, method, params });
    }).finally(() => this.pending.delete(id));
  }

  private receive(message: RpcMessage): void {
    const { id, method, params, error } = message;
    if (id === null && error) {
      if (!error.data?.reconnect) this.refusal = HearthError.fromCode(error.code, error.message);
      this.close();
    } else if (method === undefined) this.pending.get(id)?.(message);
    else if (id !== undefined) void this.answer(id, method, params);
    else if (method === "$/cancelRequest") this.serving.get((params as { id: RequestId }).id)?.abort();
    else if (method === "daemon/stopped") this.wasStopped = true;
    else this.onNotification(method, params);
  }

  private async answer(id: RequestId, method: string, params: unknown): Promise<void> {
    const cancelled = new AbortController();
    this.serving.set(id, cancelled);
    const handler = this.handlers.get(method);
    try {
      if (!handler) throw new Error(`This client does not serve ${method}.`);
      this.transport.send({ jsonrpc: "2.0", id, result: await handler(params as never, cancelled.signal) });
    } catch (error) {
      const { code } = handler ? ERRORS.Internal : ERRORS.MethodNotFound;
      this.transport.send({ jsonrpc: "2.0", id, error: { code, message: messageOf(error).slice(0, 10_000) } });
    } finally {
      this.serving.delete(id);
    }
  }
}

/** A connection, and the daemon's answer to its `initialize`. */
export interface Handshake {
  connection: Connection;
  info: Result<"initialize">;
}
