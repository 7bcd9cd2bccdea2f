import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { hostOf } from "../../../daemon/providers/anthropic/client.ts";
import { toModelError } from "../../../daemon/providers/anthropic/failure.ts";
import { anthropicHost } from "../../../daemon/providers/anthropic/host.ts";

const BODY = { model: "m", max_tokens: 1, stream: true, betas: ["a", "b"], messages: [{ role: "user", content: "é" }] };
const error = (type) => JSON.stringify({ type: "error", error: { type, message: "No." } });
const START = 'event: ping\ndata: {}\n\n: a comment\r\nevent: message_start\r\ndata: {"text":"é"}\r\n\r\n';

test.each([
  ["a stream", 200, START, "ends"],
  ["an error in a stream", 200, `${START}event: error\ndata: ${error("overloaded_error")}\n\n`, "ends"],
  ["a stream that falls silent", 200, START, "waits"],
  ["a refusal", 429, error("rate_limit_error"), "ends"],
  ["a proxy's page", 502, "<h1>Bad gateway</h1>", "ends"],
  ["a redirect", 307, "", "ends"],
])("for %s, the direct request and its outcome are the SDK's", async (_name, status, answer, end) => {
  const seen = [];
  const server = createServer(async (request, response) => {
    const headers = Object.entries(request.headers).filter(([name]) => !/^(x-stainless-|user-agent)/.test(name));
    seen.push({ url: request.url, headers: Object.fromEntries(headers), body: await text(request) });
    response.writeHead(status, { "retry-after": "7", "content-type": "text/event-stream" });
    for (const byte of Buffer.from(answer)) response.write(Uint8Array.of(byte));
    if (end === "ends") response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const baseURL = `http://127.0.0.1:${server.address().port}/gateway/`;
  const direct = anthropicHost({ baseURL, credential: { apiKey: "k" }, headers: { "X-Team": "t" }, env: {} });
  const outcome = async (host) => {
    const events = [];
    const streamIdleTimeout = end === "waits" ? 500 : 20_000;
    try {
      const options = { signal: new AbortController().signal, timeout: 20_000, streamIdleTimeout };
      for await (const event of await host.stream(BODY, options)) events.push(event);
      return { events };
    } catch (thrown) {
      const { kind, message, retryAfterMs } = toModelError(thrown, baseURL);
      return { events, kind, message, retryAfterMs };
    }
  };
  expect(await outcome(direct)).toEqual(await outcome(hostOf(await direct.client())));
  expect(seen).toHaveLength(2);
  expect(seen[0]).toEqual(seen[1]);
});
