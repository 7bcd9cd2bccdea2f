import { setTimeout as sleep } from "node:timers/promises";
import {
  Client,
  parseJSONRPCMessage,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { JsonShape } from "../../../protocol/json/json-shape.ts";
import { tail } from "../../../protocol/text.ts";
import { VERSION } from "../../../protocol/version.ts";
import { Pace } from "../../../tools/programs/pace.ts";
import { MOST_MESSAGE_VALUES, parseJson, readMessages } from "../../../tools/programs/server-messages.ts";
import type { PooledProcess } from "../../processes/pool.ts";
import { type Fetch, fetchFor } from "../../providers/common/http.ts";
import type { Remote } from "./target.ts";

const LARGEST_MIB = 16;
/** Long enough for `npx` to fetch a package. A call may give up sooner, and the start goes on. */
const START_MS = 120_000;
const LAST_WORDS = 1000;
/** How long what a server wrote before it died is awaited. Its children may hold the pipe for ever. */
const LINGER_MS = 200;

export interface Link {
  client: Client;
  /** Why the link is of no more use, once that is so. */
  fault(): string | undefined;
  /** Ends the link and the calls under way on it, unless the server answers a ping or anything else in time. */
  endIfStuck(patienceMs: number): Promise<void>;
}

async function open(transport: Transport, fault: Link["fault"], fail: (why: string) => void): Promise<Link> {
  const client = new Client(
    { name: "hearth", version: VERSION },
    // Results are only shown. Checking them would compile and run a server's patterns on the daemon's thread.
    {
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
    },
  );
  await client.connect(transport, { timeout: START_MS }).catch((error: unknown) => {
    throw fault() ? new Error(fault()) : error;
  });
  let answers = 0;
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    if (!("method" in message)) answers++;
    onmessage?.(message, extra);
  };
  const endIfStuck = async (timeout: number): Promise<void> => {
    const before = answers;
    await client.ping({ timeout }).catch(() => {});
    if (answers === before) fail("it answered no ping, so it was dropped; the next call starts afresh");
  };
  return { client, fault, endIfStuck };
}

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
  const transport: Transport = {
    async start() {
      reading = readMessages(process, { framing: "lines", largestMib: LARGEST_MIB, onFrame });
    },
    send: async (message) => void stdin.write(serializeMessage(message)),
    close: async () => transport.onclose?.(),
  };
  stderr.setEncoding("utf8").on("data", (text: string) => {
    complaints = tail(complaints + text, LAST_WORDS);
  });
  void failed.then(close);
  void died.then(async (how) => {
    await Promise.race([reading, sleep(LINGER_MS)]);
    setImmediate(() => close(`it ended with ${how}. ${complaints}`.trim()));
  });
  return open(transport, () => fault, fail);
}

export function connectRemote({ url, headers, env }: Remote, onFault: () => void): Promise<Link> {
  let fault: string | undefined;
  const fail = (why: string): void => {
    fault ??= why;
    onFault();
    transport.close().catch(() => {});
  };
  const pace = new Pace();
  const fetch: Fetch = async (target, init) => {
    const response = await fetchFor(env)(target, init);
    const shape = new JsonShape(MOST_MESSAGE_VALUES);
    let bytes = 0;
    const bounded = new TransformStream<Uint8Array, Uint8Array>({
      async transform(chunk, stream) {
        bytes += chunk.length;
        const excess = bytes > LARGEST_MIB * 2 ** 20 ? `is over ${LARGEST_MIB} MiB` : shape.excessAfter(chunk);
        if (excess) {
          fail(`it sent a message that ${excess}`);
          throw new Error(fault);
        }
        stream.enqueue(chunk);
        await pace.rest(chunk.length);
      },
    });
    return new Response(response.body?.pipeThrough(bounded), response);
  };
  const transport = new StreamableHTTPClientTransport(new URL(url), { fetch, requestInit: { headers } });
  return open(transport, () => fault, fail);
}
