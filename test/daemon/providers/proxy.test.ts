import { once } from "node:events";
import { createServer, request } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { proxyFor } from "../../../daemon/providers/common/proxy.ts";
import { hasProgram, startHearth, until } from "../../support/index.ts";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function identityFor(h) {
  const make =
    "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  expect((await h.spawn("openssl", make.split(" ")).finished).code).toBe(0);
  return { key: h.read("key.pem"), cert: h.read("cert.pem") };
}

function splice(socket, port) {
  const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
  socket
    .on("error", () => onward.destroy())
    .pipe(onward)
    .pipe(socket);
}

/** Whatever it is asked for, it leads to that one port on loopback. */
async function startProxy(port) {
  const seen = [];
  const record = ({ method, url, headers }) => seen.push({ method, url, login: headers["proxy-authorization"] });
  const server = createServer((incoming, response) => {
    record(incoming);
    const { method, headers } = incoming;
    const options = { host: "127.0.0.1", port, method, headers, path: new URL(incoming.url).pathname };
    incoming.pipe(request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))));
  }).on("connect", (incoming, socket) => {
    record(incoming);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, port);
  });
  return { seen, host: `127.0.0.1:${await listen(server)}` };
}

test("each terminal's own proxy and custom headers are used", async () => {
  const h = await startHearth();
  const { seen, host } = await startProxy(new URL(h.model.url).port);
  h.model.respond(() => "ok");
  const proxied = async (env) => {
    expect(await h.cli(["a question"], { env })).toMatchObject({ code: 0, stdout: "ok\n" });
    return seen.splice(0);
  };

  expect(await proxied({ HTTP_PROXY: `http://me:p%40ss@${host}` })).toEqual([
    { method: "POST", url: expect.stringContaining(`${h.model.url}/v1/messages`), login: `Basic ${btoa("me:p@ss")}` },
  ]);
  expect(await proxied({ http_proxy: host })).toHaveLength(1);
  expect(await proxied({ http_proxy: host, no_proxy: "127.0.0.1" })).toEqual([]);
  expect(await proxied({ ANTHROPIC_CUSTOM_HEADERS: "X-Team: a:b\r\nno colon\n X-Two :2" })).toEqual([]);
  expect(h.model.lastRequest.headers).toMatchObject({ "x-team": "a:b", "x-two": "2" });

  for (const [env, cause] of [
    [{ HTTP_PROXY: `socks5://me:secret@${host}` }, "HTTP_PROXY must be"],
    [{ ANTHROPIC_BASE_URL: `https://${host}`, NODE_EXTRA_CA_CERTS: h.path("gone.pem") }, "must be the full path"],
    [{ ANTHROPIC_CUSTOM_HEADERS: "X Team: secret" }, 'header "X Team"'],
    [{ ANTHROPIC_API_KEY: "secret…" }, "The key for anthropic"],
  ]) {
    const { code, stderr } = await h.cli(["a question"], { env });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(cause) });
    expect(stderr).not.toMatch(/secret|Retry/);
  }
});

test.skipIf(!hasProgram("openssl"))("HTTPS is tunnelled, and checked against the terminal's certificates", async () => {
  const h = await startHearth({ config: { maxRetries: 0 } });
  const identity = await identityFor(h);
  const port = await listen(createTlsServer(identity, (socket) => splice(socket, new URL(h.model.url).port)));
  const { seen, host } = await startProxy(port);
  const env = { ANTHROPIC_BASE_URL: `https://127.0.0.1:${port}`, HTTPS_PROXY: `http://${host}` };
  const trusting = { ...env, NODE_EXTRA_CA_CERTS: h.path("cert.pem") };
  h.model.respond(() => "ok");

  expect(await h.cli(["a question"], { env: trusting })).toMatchObject({ code: 0, stdout: "ok\n" });
  expect(seen).toMatchObject([{ method: "CONNECT", url: `127.0.0.1:${port}` }]);
  expect(await h.cli(["a question"], { env: { ...trusting, NO_PROXY: "*" } })).toMatchObject({ code: 0 });
  expect(seen).toHaveLength(1);
  expect(await h.cli(["a question"], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("certificate"),
  });
});

test.skipIf(!hasProgram("openssl"))("typing opens the connection that the prompt then uses", async () => {
  const h = await startHearth({ config: { maxRetries: 0 } });
  const requests = [];
  const server = createHttpsServer(await identityFor(h), (incoming, response) => {
    requests.push([incoming.method, incoming.headers.authorization, incoming.socket.remotePort]);
    response.writeHead(incoming.method === "HEAD" ? 404 : 402, { "content-length": 0 }).end();
  });
  const ANTHROPIC_BASE_URL = `https://127.0.0.1:${await listen(server)}`;
  const hearth = await h.connect({ env: { ANTHROPIC_BASE_URL, NODE_EXTRA_CA_CERTS: h.path("cert.pem") } });
  const session = await hearth.createSession({ cwd: h.project });
  hearth.typing(session.id);
  await until(() => requests.length > 0);
  await hearth.call("session/typing", { sessionId: session.id });
  await session.send("hello");
  const port = requests[0][2];
  expect(requests).toEqual([
    ["HEAD", undefined, port],
    ["POST", expect.stringContaining("Bearer"), port],
  ]);
});

test.each([
  ["example.test", "https://api.example.test", true],
  ["a.test, .EXAMPLE.test", "https://example.test", true],
  ["*.example.test", "https://api.example.test", true],
  ["example.test", "https://myexample.test", false],
  ["example.test:443", "https://example.test", true],
  ["example.test:8443", "https://example.test", false],
  ["127.0.0.0/8", "https://127.1.2.3", true],
  ["127.0.0.0/24,127.0.0.0/99,,", "https://127.1.2.3", false],
  ["::1", "https://[::1]:8", true],
  ["[::1]:8", "https://[::1]:8", true],
])("NO_PROXY=%s exempts %s: %s", (NO_PROXY, url, isExempt) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: "proxy.test:1", NO_PROXY }) === undefined).toBe(isExempt);
});
