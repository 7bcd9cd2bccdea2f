import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WEB_LIMITS } from "../../../client/web/server/limits.ts";
import { SIGNED_OUT, sign } from "../../../client/web/wire/handshake.ts";
import { ERRORS } from "../../../protocol/errors.ts";
import { METHODS } from "../../../protocol/methods/methods.ts";
import { API_KEY, hasProgram, startHearth, until } from "../../support/index.ts";
import { startWeb } from "../../support/web.ts";
import { fetchFrom, openSocket, signedIn } from "./fake-page.ts";

const TUNNEL = "https://laptop.example.test";
const READY = { ready: expect.any(String) };
const REFUSED = { closed: SIGNED_OUT };

test("only a browser that was given a link gets in, at the origin that the link was for", async () => {
  const h = await startHearth();
  const web = await startWeb(h, ["--tunnel", "laptop.example.test"]);
  const { host, port } = new URL(web.origin);
  expect(web.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/sign-in#[\w-]{43}$/);

  const { status, headers } = await fetchFrom(web, "/any/route");
  expect({ status, ...headers }).toMatchObject({ status: 200, "x-frame-options": "DENY", "cache-control": "no-store" });
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers["content-security-policy"]).toContain(`connect-src ws://${host};`);
  expect(JSON.stringify(headers)).not.toMatch(/unsafe|cookie|access-control/);
  expect((await fetchFrom(web, "/../hearth.cjs")).status).toBe(404);
  expect((await fetchFrom(web, "/", {}, "POST")).status).toBe(405);
  expect((await fetchFrom(web, "/", { host: "laptop.example.test" })).status).toBe(200);
  for (const wrong of [
    { host: `rebound.test:${port}` },
    { host: `localhost:${port}` },
    { origin: "http://127.0.0.1:1" },
  ])
    expect((await fetchFrom(web, "/", wrong)).status, JSON.stringify(wrong)).toBe(403);
  for (const wrong of [{}, { origin: "null" }, { origin: "http://127.0.0.1:1" }, { origin: TUNNEL }])
    await expect(openSocket(web, web.origin, wrong), JSON.stringify(wrong)).rejects.toThrow("403");
  await expect(openSocket(web, `http://rebound.test:${port}`)).rejects.toThrow("403");

  const fresh = (as?: string) => openSocket(web, as);
  expect(await (await fresh()).call("session/list")).toEqual(REFUSED);
  expect(await (await fresh()).redeem(web.tunnelUrl)).toEqual(REFUSED);
  expect(await (await fresh()).ask({ token: "x".repeat(WEB_LIMITS.handshakeBytes) })).toHaveProperty("closed");
  const raced = await Promise.all([fresh(), fresh()].map(async (page) => (await page).redeem(web.url)));
  expect(raced).toContainEqual(REFUSED);
  const { credential } = raced.find((answer) => answer.credential);
  expect(await (await fresh()).prove({ ...credential, key: "guessed" })).toEqual(REFUSED);
  expect(await (await fresh(TUNNEL)).prove(credential)).toEqual(REFUSED);
  expect(await (await fresh(TUNNEL)).redeem(web.tunnelUrl)).toHaveProperty("credential");

  const secret = readFileSync(join(h.home, "web", "secret"), "utf8");
  const issuedDaysAgo = async (days: number) => {
    const id = `${Date.now() - days * 86_400_000}.x`;
    return (await fresh()).prove({ id, key: await sign(secret, "credential", web.origin, id) });
  };
  expect([await issuedDaysAgo(29), await issuedDaysAgo(31)]).toEqual([READY, REFUSED]);

  const second = await startWeb(h);
  expect([(await second.finished).code, second.origin]).toEqual([0, web.origin]);
  const links = join(h.home, "web", "links");
  const longAgo = new Date(Date.now() - (WEB_LIMITS.linkMinutes + 1) * 60_000);
  for (const name of readdirSync(links)) utimesSync(join(links, name), longAgo, longAgo);
  expect(await (await fresh()).redeem(second.url)).toEqual(REFUSED);

  const idle = [];
  while (idle.length <= WEB_LIMITS.strangers) idle.push(await fresh());
  await idle[0].closed;
  expect(await (await fresh()).prove(credential)).toEqual(READY);

  await web.stop();
  const again = await startWeb(h);
  const page = await openSocket(again);
  expect([again.origin, await page.prove(credential)]).toEqual([web.origin, READY]);
  await h.cli(["web", "--sign-out"]);
  expect(await page.closed).toBe(SIGNED_OUT);
  expect(await (await openSocket(again)).redeem(again.url)).toEqual(REFUSED);
  expect(await web.finished).toMatchObject({ code: 0, stderr: "" });
});

/** With the page's own list, this names every method, so that a new one needs a decision. */
const CLOSED_TO_THE_PAGE = `
  auth/forge auth/login config/set daemon/prove daemon/stop guard/judge log/audit log/export log/import log/importAll
  log/inspect permissions/add permissions/remove providers/find session/serveBuffers session/serveTools
  session/setMcpServers tools/batch tools/cancel tools/list tools/run tools/undo trust/grant trust/list trust/revoke
  watch/wait mcp/add mcp/beginLogin mcp/finishLogin mcp/list mcp/logout mcp/remove`;

test("a page calls only what is listed and sees no key, and an agent cannot read what signs it in", async () => {
  const stored = "brave-key-from-the-config-file-0123";
  const h = await startHearth({ config: { braveKey: stored } });
  const web = await startWeb(h);
  const page = await signedIn(web);
  let heard = "";
  page.socket.on("message", (data) => {
    heard += data;
  });

  const env = { ANTHROPIC_API_KEY: "from-the-page", HEARTH: "1" };
  expect((await page.call("initialize", { protocol: 1, client: { name: "x" }, env })).result.role).toBe("user");
  const refused = [];
  for (const method of [...Object.keys(METHODS), "constructor"])
    if ((await page.call(method, [])).error?.code === ERRORS.Forbidden.code) refused.push(method);
  expect(refused.sort()).toEqual([...CLOSED_TO_THE_PAGE.trim().split(/\s+/), "constructor"].sort());
  expect((await page.call("config/get")).result.settings).toHaveProperty("braveKey");

  const { sessionId } = (await page.call("session/create", { cwd: h.project })).result;
  await page.call("session/subscribe", { sessionId });
  h.model.script("Hello.");
  await page.call("session/prompt", { sessionId, text: "Talk" });
  await until(() => heard.includes("turn.ended"));
  expect(h.model.lastRequest.apiKey).toBe(API_KEY);

  const agent = await h.connect({ role: "agent" });
  const calls = [{ tool: "read_file", input: { path: join(h.home, "web", "secret") } }];
  const { results } = await agent.call("tools/run", { cwd: h.scratch, calls });
  expect(results).toMatchObject([{ ok: false, text: expect.stringContaining("deny list") }]);

  const log = readFileSync(join(h.home, "logs", "daemon.log"), "utf8") + web.output.stderr;
  for (const secret of [API_KEY, stored]) expect(heard).not.toContain(secret);
  for (const secret of [new URL(web.url).hash.slice(1), page.credential.key]) expect(log).not.toContain(secret);
});

test("the command keeps its link off the browser's command line, and says what it cannot do", async () => {
  const h = await startHearth({ files: { browser: '#!/bin/sh\n{ echo "$@"; env; } > seen.new; mv seen.new seen\n' } });
  chmodSync(h.path("browser"), 0o755);
  const running = h.spawnCli(["web"], { env: { BROWSER: h.path("browser") } });
  const [file, ...inherited] = (await until(() => h.read("seen"))).split("\n");
  expect(file).toMatch(/\/web\/links\/open-\w+\.html$/);
  expect(inherited.join()).not.toContain(API_KEY);
  expect([file, join(h.home, "web")].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  const url = /url=([^"]+)/.exec(h.read(file))[1];
  const { origin, port } = new URL(url);
  await signedIn({ url, origin } as never);
  expect(running.output.stdout).toContain(`${origin}/sign-in#`);

  const stranger = createServer((_, response) => response.end("not Hearth")).listen(0, "127.0.0.1");
  onTestFinished(() => void stranger.close());
  await once(stranger, "listening");
  const taken = String((stranger.address() as { port: number }).port);
  const cases: [string[], number, string, object?][] = [
    [[], 1, "An agent may not", { HEARTH: "1" }],
    [["--port", taken], 1, `Another program has port ${taken}`],
    [["--port", "70000"], 2, "at most 65535"],
    [["--port", port, "--tunnel", "a.test"], 1, "started without this --tunnel"],
    [["--tunnel", "http://a.test"], 2, "needs https"],
    [["--tunnel", "a.test/hearth"], 2, "no path"],
  ];
  await Promise.all(
    cases.map(async ([args, code, words, env = {}]) =>
      expect(await h.cli(["web", ...args], { env })).toEqual({
        code,
        stdout: "",
        stderr: expect.stringContaining(words),
      }),
    ),
  );

  const tunnelled = h.spawnCli(["web", "--port", "0", "--tunnel", "localhost:8080"]);
  await until(() => /[█▀▄]{20}.*http:\/\/localhost:8080\/sign-in#/s.test(tunnelled.output.stdout));
  h.model.script("They are slow.");
  expect((await h.cli(["web", "pages", "load", "slowly"])).stdout).toBe("They are slow.\n");
});

test.skipIf(process.platform !== "linux" || !hasProgram("find"))(
  "the server listens on loopback, and the daemon on no port",
  async () => {
    const h = await startHearth();
    const web = await startWeb(h);
    await signedIn(web);
    const listenersOf = async (pid: number) => {
      const { stdout } = await h.spawn("find", [`/proc/${pid}/fd`, "-printf", "%l\n"]).finished;
      const rows = ["tcp", "tcp6"].flatMap((table) =>
        h.exists(`/proc/net/${table}`) ? h.read(`/proc/net/${table}`).split("\n") : [],
      );
      const own = rows
        .map((row) => row.trim().split(/\s+/))
        .filter((row) => row[3] === "0A" && stdout.includes(`socket:[${row[9]}]`));
      return own.map((row) => row[1].split(":")[0]);
    };
    expect(await listenersOf(web.child.pid)).toEqual(["0100007F"]);
    expect(await listenersOf(await h.daemonPid())).toEqual([]);
  },
);
