import { createMessageConnection, Emitter, type Message, type MessageConnection } from "vscode-jsonrpc/node";

export interface RpcEnd {
  rpc: MessageConnection;
  /** Hands vscode-jsonrpc a message that the peer sent. */
  receive(message: Message): void;
}

/** One end of a JSON-RPC connection whose framing and lifetime are the caller's business. */
export function createRpcEnd(send: (message: Message) => void): RpcEnd {
  const incoming = new Emitter<Message>();
  const nothing = (): void => {};
  const never = () => ({ dispose: nothing });
  const rpc = createMessageConnection(
    { listen: incoming.event, onError: never, onClose: never, onPartialMessage: never, dispose: nothing },
    { write: async (message) => send(message), onError: never, onClose: never, end: nothing, dispose: nothing },
  );
  rpc.listen();
  return { rpc, receive: (message) => incoming.fire(message) };
}
