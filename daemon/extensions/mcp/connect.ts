import { setTimeout as sleep } from "node:timers/promises";
import {
  parseJSONRPCMessage,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { tail } from "../../../protocol/text.ts";
import { parseJson, readMessages } from "../../../tools/programs/server-messages.ts";
import type { PooledProcess } from "../../processes/pool.ts";
import { boundedFetch, LARGEST_MIB } from "./fetch.ts";
import { type Link, openLink } from "./link.ts";
import { bearerFor } from "./sign-in.ts";
import type { Remote } from "./target.ts";
import type { Tokens } from "./tokens.ts";

const LAST_WORDS = 1000;
/** How long what a server wrote before it died is awaited. Its children may hold the pipe for ever. */
const LINGER_MS = 200;

/** The SDK's own stdio transport starts the process itself, which would leave it out of the pool and the ledger. */
export function connectProcess(process: PooledProcess): Promise<Link> {
  const { stdin, stderr, died, failed, fail } = process;
  let complaints = "";
  let fault: string | undefined;
  let reading: Promise<void> | undefined;
  const close = (why: string): void => {
    fault = why;
    transport.onclose?.();
  };
  const onFrame = (line: string): boolean => {
    const value = parseJson(line);
    if (value === undefined) return false;
    try {
      transport.onmessage?.(parseJSONRPCMessage(value));
      return true;
    } catch {
      throw new Error("it printed JSON that is no MCP message");
    }
  };
  let transport: Transport;
  const create = (): Transport => {
    const own: Transport = {
      async start() {
        reading ??= readMessages(process, { framing: "lines", largestMib: LARGEST_MIB, onFrame });
      },
      send: async (message) => void stdin.write(serializeMessage(message)),
      close: async () => own.onclose?.(),
    };
    transport = own;
    return own;
  };
  stderr.setEncoding("utf8").on("data", (text: string) => {
    complaints = tail(complaints + text, LAST_WORDS);
  });
  void failed.then(close);
  void died.then(async (how) => {
    await Promise.race([reading, sleep(LINGER_MS)]);
    setImmediate(() => close(`it ended with ${how}. ${complaints}`.trim()));
  });
  return openLink({ transport: create, fault: () => fault, fail });
}

export async function connectRemote(remote: Remote, tokens: Tokens, onFault: () => void): Promise<Link> {
  const { url, headers, env, type } = remote;
  let fault: string | undefined;
  let transport: Transport;
  const fail = (why: string): void => {
    fault ??= why;
    onFault();
    transport.close().catch(() => {});
  };
  const options = { ...bearerFor(remote, tokens, boundedFetch(env, fail)), requestInit: { headers } };
  const over = (Kind: typeof SSEClientTransport | typeof StreamableHTTPClientTransport): Promise<Link> => {
    const create = (): Transport => {
      transport = new Kind(new URL(url), options);
      return transport;
    };
    return openLink({ transport: create, fault: () => fault, fail });
  };
  const overSse = async (): Promise<Link> => {
    const link = await over(SSEClientTransport).catch(async (error: unknown) => {
      await transport.close();
      throw error;
    });
    // The stream would reconnect by itself, to a session that had no handshake.
    link.client.onerror = (error) => error instanceof SseError && fail("its event stream ended");
    return link;
  };
  if (type === "sse") return overSse();
  return over(StreamableHTTPClientTransport).catch((error: unknown) => {
    if (type || !(error instanceof SdkHttpError) || ![404, 405].includes(error.status)) throw error;
    return overSse().catch(() => Promise.reject(error));
  });
}
