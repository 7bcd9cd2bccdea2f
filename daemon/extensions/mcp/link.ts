import {
  Client,
  isSpecType,
  type JSONRPCMessage,
  ProtocolError,
  ProtocolErrorCode,
  SdkHttpError,
  type Transport,
} from "@modelcontextprotocol/client";
import { oneLine } from "../../../protocol/text.ts";
import { VERSION } from "../../../protocol/version.ts";
import { Questions } from "./questions.ts";

/** Long enough for `npx` to fetch a package. A call may give up sooner, and the start goes on. */
const START_MS = 120_000;
const REFUSED_HANDSHAKE: number[] = [
  ProtocolErrorCode.UnsupportedProtocolVersion,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
  ProtocolErrorCode.InvalidRequest,
];

export interface Link {
  client: Client;
  questions: Questions;
  /** The names of the tools that were dropped from the server's list. */
  unsound: Set<string>;
  /** Why the link is of no more use, once that is so. */
  fault(): string | undefined;
  /** Ends the link and the calls under way on it, unless the server answers a ping or anything else in time. */
  endIfStuck(patienceMs: number): Promise<void>;
}

export interface Line {
  /** Each attempt to connect takes a new one. */
  transport(): Transport;
  fault: Link["fault"];
  fail(why: string): void;
}

/**
 * The handshake of the older versions comes first, since some of their servers die or fall silent at any other first
 * message. A server that speaks only 2026-07-28 or later refuses it, and is then asked for its versions.
 */
export async function openLink(line: Line): Promise<Link> {
  try {
    return await attempt(line, "legacy").catch((error: unknown) => {
      const isRefused =
        error instanceof ProtocolError
          ? REFUSED_HANDSHAKE.includes(error.code)
          : error instanceof SdkHttpError && error.status === 400;
      if (!isRefused || line.fault()) throw error;
      return attempt(line, "auto");
    });
  } catch (error) {
    throw line.fault() ? new Error(line.fault()) : error;
  }
}

async function attempt({ transport: create, fault, fail }: Line, mode: "legacy" | "auto"): Promise<Link> {
  const client = new Client(
    { name: "hearth", version: VERSION },
    {
      versionNegotiation: { mode },
      capabilities: { elicitation: { form: {}, url: {} } },
      // Results are only shown. Checking them would compile and run a server's patterns on the daemon's thread.
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
    },
  );
  const questions = new Questions();
  client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => questions.answer(params, mcpReq.signal));
  const transport = create();
  await client.connect(transport, { timeout: START_MS });
  let answers = 0;
  const unsound = new Set<string>();
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    if (!("method" in message)) answers++;
    onmessage?.(withSoundTools(message, unsound), extra);
  };
  const endIfStuck = async (timeout: number): Promise<void> => {
    const before = answers;
    const isModern = client.getProtocolEra() === "modern";
    await (isModern ? client.discover({ timeout }) : client.ping({ timeout })).catch(() => {});
    if (answers === before) fail("it answered no ping, so it was dropped; the next call starts afresh");
  };
  return { client, questions, unsound, fault, endIfStuck };
}

/** The SDK refuses a whole list for one tool. A schema that only lacks its type is mended. */
function withSoundTools(message: JSONRPCMessage, unsound: Set<string>): JSONRPCMessage {
  if (!("result" in message) || !Array.isArray(message.result.tools)) return message;
  const tools = message.result.tools.flatMap((given: unknown) => {
    const { name, description, inputSchema } = Object(given);
    const tool = { name, description: description ?? undefined, inputSchema: { type: "object", ...inputSchema } };
    const shown = oneLine(String(name), 100);
    unsound.delete(shown);
    if (isSpecType.Tool(tool)) return [tool];
    unsound.add(shown);
    return [];
  });
  return { ...message, result: { ...message.result, tools } };
}
