import { once } from "node:events";
import { connect } from "node:net";
import { HearthError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { encodeFrame, FrameDecoder } from "../../protocol/wire/framing.ts";
import type { RpcMessage, Transport } from "../core/transport.ts";

export interface Flow {
  pause(): void;
  resume(): void;
}

/** Connects to the daemon's socket or pipe, and sends a message a line. */
export async function openSocket(
  path: string,
  signal?: AbortSignal,
  onSocket?: (socket: Flow) => void,
): Promise<Transport> {
  const socket = connect({ path, signal });
  await once(socket, "connect");
  socket.on("error", () => socket.destroy());
  onSocket?.(socket);
  const decoder = new FrameDecoder(Number.POSITIVE_INFINITY);
  let fault: HearthError | undefined;

  const next = (): RpcMessage | undefined => {
    try {
      const frame = decoder.next();
      return frame && JSON.parse(frame.toString());
    } catch {
      fault = new HearthError("BadConfig", `What answers at ${path} is not a Hearth daemon. Check HEARTH_SOCKET.`);
      socket.destroy();
      return undefined;
    }
  };

  return {
    listen({ onMessage, onClose }) {
      socket.on("data", (chunk) => {
        decoder.push(chunk);
        for (let message = next(); message; message = next()) onMessage(message);
      });
      socket.on("close", () => onClose(fault));
    },
    send(message) {
      const frame = encodeFrame(JSON.stringify(message), "lines");
      if (frame.length > LIMITS.frameBytes)
        throw new HearthError(
          "LimitExceeded",
          `The request is over the limit of ${LIMITS.frameBytes} bytes. Send less.`,
        );
      socket.write(frame);
    },
    close: () => socket.destroy(),
  };
}
