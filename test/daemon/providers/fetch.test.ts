import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { fetchFor } from "../../../daemon/providers/common/http.ts";

async function startEcho() {
  const server = createServer(async (request, response) => {
    const type = request.headers["content-type"]?.replace(/boundary=.*/, "");
    const seen = { method: request.method, type, mark: request.headers["x-mark"], body: [...(await buffer(request))] };
    response.writeHead(201, "Made", { "content-encoding": "gzip", "set-cookie": ["a=1", "b=2"] });
    response.end(gzipSync(JSON.stringify(seen)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/path`;
}

test.each([
  ["a Request", (url) => [new Request(url, { method: "PUT", headers: { "x-mark": "1" }, body: "é" })]],
  ["bytes", (url) => [url, { method: "POST", body: Uint8Array.of(0, 255, 10) }]],
  ["a stream", (url) => [url, { method: "POST", body: new Blob(["ab"]).stream(), duplex: "half" }]],
  ["a form", (url) => [new URL(url), { method: "POST", body: new URLSearchParams({ a: "b c" }) }]],
  ["no body", (url) => [url]],
])("with %s, the daemon's fetch does what Node's does", async (_name, argumentsFor) => {
  const url = await startEcho();
  const outcome = async (send) => {
    const response = await send(...argumentsFor(url));
    const { status, statusText, headers } = response;
    return { url: response.url, status, statusText, cookies: headers.getSetCookie(), seen: await response.json() };
  };
  expect(await outcome(fetchFor({}))).toEqual(await outcome(fetch));
});

test("a request that meets a closing connection is sent again only where that is allowed", async () => {
  const used = new WeakSet();
  const server = createServer(({ socket }, response) => {
    if (used.has(socket)) return socket.destroy();
    used.add(socket);
    response.end("fine");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const post = async (options) => {
    const response = await fetchFor({}, options)(`http://127.0.0.1:${server.address().port}`, { method: "POST" });
    return response.text();
  };
  expect([await post({ mayRepeat: true }), await post({ mayRepeat: true })]).toEqual(["fine", "fine"]);
  await expect(post()).rejects.toThrow("socket hang up");
});
