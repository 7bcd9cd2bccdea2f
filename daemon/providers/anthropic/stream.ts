// The one request that every round makes goes without the SDK, whose web streams and encoding would cost more than all
// the rest of the round. A test holds the two requests equal.
import type { BetaRawMessageStreamEvent } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { VERSION } from "../../../protocol/version.ts";
import { jsonBody } from "../common/json-body.ts";
import type { Answer, Send } from "../common/send.ts";
import type { MessagesHost, StreamOptions } from "./client.ts";

const HEADERS = {
  accept: "application/json",
  "content-type": "application/json",
  "anthropic-version": "2026-10-21",
  "user-agent": `hearth/${VERSION}`,
};

export function streamOver(send: Send, baseURL: string, own: Record<string, string>): MessagesHost["stream"] {
  const url = new URL(`${baseURL.replace(/\/$/, "")}/v1/messages`);
  const given = Object.fromEntries(Object.entries(own).map(([name, value]) => [name.toLowerCase(), value]));
  return async ({ betas, ...body }, options) => {
    const flags = [given["anthropic-beta"], ...(betas ?? [])].filter(Boolean).join(",");
    const headers = { ...HEADERS, ...given, ...(flags && { "anthropic-beta": flags }) };
    const bytes = await jsonBody(body);
    return eventsOf(url, (signal) => send({ url, method: "POST", headers, body: bytes, signal }), options);
  };
}

async function* eventsOf(
  url: URL,
  request: (signal: AbortSignal) => Promise<Answer>,
  { signal, timeout, streamIdleTimeout }: StreamOptions,
): AsyncGenerator<BetaRawMessageStreamEvent> {
  signal.throwIfAborted();
  const ending = new AbortController();
  const end = (): void => ending.abort();
  signal.addEventListener("abort", end);
  let silence = setTimeout(end, timeout);
  try {
    const answer = await request(ending.signal);
    clearTimeout(silence);
    silence = setTimeout(end, streamIdleTimeout);
    const body = answer.body.setEncoding("utf8");
    if (answer.status >= 300)
      throw (await import("./failure.ts")).apiError(url, answer, (await body.toArray()).join(""));
    const events: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (event) => events.push(event) });
    for await (const text of body) {
      silence.refresh();
      parser.feed(text);
      for (const { event, data } of events.splice(0)) {
        if (event === "error") throw (await import("./failure.ts")).apiError(url, answer, data);
        if (event && event !== "ping" && data) yield JSON.parse(data);
      }
    }
  } catch (error) {
    throw ending.signal.aborted && !signal.aborted ? (await import("./failure.ts")).silenceError() : error;
  } finally {
    clearTimeout(silence);
    signal.removeEventListener("abort", end);
  }
}
