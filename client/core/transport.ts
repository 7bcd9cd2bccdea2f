import type { HearthError } from "../../protocol/errors.ts";

/** A JSON-RPC 2.0 request, notification or response. */
export interface RpcMessage {
  jsonrpc: "2.0";
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: { reconnect?: boolean } };
}

export interface TransportListener {
  onMessage(message: RpcMessage): void;
  /** Called once, whichever side closed. `cause` is for a fault that connecting again would not mend. */
  onClose(cause?: HearthError): void;
}

/** Carries whole messages to and from one daemon, in order: over a socket, a WebSocket or an editor's message port. */
export interface Transport {
  /** Called once, before the first `send`. */
  listen(listener: TransportListener): void;
  /** Throws if the message is too large to send. */
  send(message: RpcMessage): void;
  close(): void;
}
