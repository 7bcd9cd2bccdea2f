import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import {
  call,
  isAlive,
  nextApproval,
  ROOT,
  startHearth,
  startSession,
  until,
  untilIdle,
  YOLO,
} from "../../support/index.ts";

const EVERYTHING = {
  command: "node",
  args: [join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")],
};
const FLAKY = { command: "node", args: [join(import.meta.dirname, "flaky-server.mjs")] };
const SECRET = "secret-0123456789";
const variable = (name) => `\${${name}}`;
const use = async (h, server, tool?) => (await h.run([{ tool: "mcp", input: { server, tool } }]))[0];
const pids = (h) => h.read("pids").trim().split("\n").map(Number);

test("a published server waits for trust, then serves ten sessions from one process, which ends with the daemon", async () => {
  const h = await startHearth({ files: { ".mcp.json": JSON.stringify({ mcpServers: { all: EVERYTHING } }) } });
  expect(await use(h, "all")).toMatchObject({ ok: false, text: expect.stringContaining("hearth trust") });
  expect((await h.cli(["trust", "--yes"])).stdout).toContain("mcpServers.all");

  h.model.respond(({ lastResults, lastText }) =>
    lastResults[0]
      ? lastResults[0].text
      : call("mcp", { server: "all", tool: "echo", arguments: { message: lastText } }),
  );
  const names = Array.from({ length: 10 }, (_, index) => `terminal ${index}`);
  const replies = names.map(async (name) => {
    const hearth = await h.connect({ env: { TMUX_PANE: name } });
    return (await (await hearth.createSession({ cwd: h.project, settings: YOLO })).send(name)).text;
  });
  expect(await Promise.all(replies)).toEqual(names.map((name) => `Echo: ${name}`));
  expect(h.model.lastRequest.system).toContain("The mcp tool reaches: all");
  const daemon = String(await h.daemonPid());
  const servers = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent, ...args]) => parent === daemon && args.join(" ").includes("server-everything"));
  expect(servers).toHaveLength(1);

  expect((await use(h, "all")).text).toMatch(/^get-sum: .*\n.*"properties"/m);
  expect(await use(h, "all", "get-sum")).toMatchObject({ ok: false });
  const { stdout } = await h.cli(["batch", 'mcp:all:get-sum:{"a":2,"b":40}', "registry"]);
  expect(stdout).toMatch(/is 42.*mcpServers\.all +in force/s);
  await h.killDaemon("SIGTERM");
  expect(isAlive(Number(servers[0][0]))).toBe(false);
});

test("a server's faults are errors that name the cause, and the next call starts it again", async () => {
  const mcpServers = {
    flaky: { ...FLAKY, env: { TOKEN: variable("MY_TOKEN") } },
    mute: { command: "sleep", args: ["600"], timeoutSeconds: 0.2 },
    absent: { command: "no-such-program" },
    unset: { ...FLAKY, env: { TOKEN: variable("UNSET") } },
  };
  const { h, model, hearth, session, sessionId } = await startSession({
    config: { mcpServers },
    env: { MY_TOKEN: SECRET },
    settings: YOLO,
  });
  model.script(call("mcp", { server: "flaky" }), "Hello.");
  await session.send("hi", { settings: { permissions: { deny: ["mcp(flaky)"] } } });
  expect(model.lastRequest.results).toMatchObject([{ ok: false, text: expect.stringContaining("mcp(flaky)") }]);
  model.script(call("mcp", { server: "flaky", tool: "pid" }), "Hello.");
  await session.send("hi", { settings: { permissions: { deny: ["tool(mcp)"] } } });
  expect(h.exists("pids")).toBe(false);

  expect((await use(h, "flaky")).text).toMatch(/^pid: .*\nuntyped: .*wrongly: crooked/s);
  expect((await use(h, "flaky", "token")).text).toBe(`${SECRET.length} undefined`);
  expect((await use(h, "flaky", "long")).text.length).toBeLessThan(41_000);
  expect((await use(h, "flaky", "image")).images).toMatchObject([{ mediaType: "image/png" }]);
  expect((await use(h, "flaky", "badImage")).images).toBeUndefined();
  for (const [server, tool, cause] of [
    ["flaky", "refuse", "no such row"],
    ["flaky", "crash", "ended with 3. bad token …"],
    ["flaky", "huge", "over 16 MiB"],
    ["mute", "any", "no answer in 0.2 s"],
    ["absent", "any", "no-such-program could not be started"],
    ["unset", "any", "the variable UNSET"],
    ["constructor", "any", "The servers are: absent, flaky"],
  ]) {
    expect(await use(h, server, tool)).toMatchObject({ ok: false, text: expect.stringContaining(cause) });
  }

  model.script(call("mcp", { server: "flaky", tool: "hang" }));
  await hearth.call("session/prompt", { sessionId, text: "go" });
  await until(() => h.read("heard").includes("hang"));
  await session.cancel();
  await until(() => h.read("heard").includes("notifications/cancelled"));
  expect(pids(h)).toHaveLength(3);
  expect(Number((await use(h, "flaky", "pid")).text)).toBe(pids(h)[2]);

  await h.killDaemon();
  await h.cli(["daemon", "start"]);
  expect(pids(h).filter(isAlive)).toEqual([]);
});

test("a session's own server is asked about tool by tool, is no other session's, and is never stored", async () => {
  const { h, model, hearth, sessionId } = await startSession();
  const servers = { mine: { ...FLAKY, env: { TOKEN: SECRET }, shared: false } };
  await hearth.call("session/setMcpServers", { sessionId, servers });
  const agent = await h.connect({ env: { HEARTH: "1" } });
  await expect(agent.call("session/setMcpServers", { sessionId, servers })).rejects.toThrow("An agent may not");

  const note = "n".repeat(500);
  const pid = call("mcp", { server: "mine", tool: "pid", arguments: { note } });
  model.script(pid, pid, call("mcp", { server: "mine", tool: "crash" }), "Done.");
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  const first = await nextApproval(hearth);
  expect(first.summary).toBe(`mcp mine pid {"note":"${note}"}`);
  expect(h.exists("pids")).toBe(false);
  await hearth.call("approval/answer", { approvalId: first.approvalId, decision: "always" });
  const second = await nextApproval(hearth);
  expect(second.tool).toBe("mcp:mine:crash");

  const other = await hearth.createSession({ cwd: h.project, settings: YOLO });
  expect((await use(h, "mine", "pid")).text).toContain("There is no MCP server");
  await hearth.call("session/setMcpServers", { sessionId: other.id, servers });
  await hearth.call("approval/answer", { approvalId: second.approvalId, decision: "deny" });
  await untilIdle(hearth, sessionId);
  model.script(pid, call("mcp", { server: "mine", tool: "crash" }), "Done.");
  await other.send("go");
  expect(pids(h)).toHaveLength(2);

  const stored = readdirSync(h.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(stored.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(SECRET))).toEqual([]);
});

test("an HTTP server gets its headers, which no listing shows, and a broken .mcp.json costs only its servers", async () => {
  let isDown = false;
  const site = createServer(async (request, response) => {
    if (isDown || request.method !== "POST") return void response.writeHead(isDown ? 503 : 405).end();
    const server = new McpServer({ name: "site", version: "1" });
    const text = String(request.headers.authorization === SECRET);
    server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await new Promise((resolve) => site.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => site.close().closeAllConnections());
  const url = `http://127.0.0.1:${site.address().port}/mcp?key=${SECRET}`;
  const h = await startHearth({
    config: { mcpServers: { site: { type: "http", url, headers: { Authorization: SECRET } } } },
    files: { ".mcp.json": '{"mcpServers": {"odd": {"args": []}}}' },
  });
  expect(await use(h, "site", "whoami")).toMatchObject({ ok: true, text: "true" });
  isDown = true;
  expect(await use(h, "site", "whoami")).toMatchObject({ ok: false, text: expect.stringContaining("HTTP 503") });
  isDown = false;
  expect(await use(h, "site", "whoami")).toMatchObject({ ok: true });

  const runs = [["batch", "registry", "write_file:a.txt:a"], ["config"], ["doctor"]].map((args) => h.cli(args));
  const shown = (await Promise.all(runs)).map(({ stdout }) => stdout).join("\n");
  expect(shown).toMatch(/wrong at mcpServers\.odd.*mcpServers\.site.*MCP servers: site/s);
  expect(shown).not.toContain(SECRET);
  expect(h.exists("a.txt")).toBe(true);
});

test("a slow server that answers a ping is kept, a blocked one is replaced, and no call is repeated", async () => {
  const h = await startHearth({ config: { mcpServers: { flaky: { ...FLAKY, timeoutSeconds: 0.4 } } } });
  const limit = await startDaemonWithHeldTimer(h, 400);
  const unanswered = async (tool) => {
    const result = use(h, "flaky", tool);
    await until(() => h.read("heard").includes(tool));
    limit.release();
    return (await result.finally(limit.hold)).text;
  };
  expect(await unanswered("hang")).toContain("no answer");
  expect(Number((await use(h, "flaky", "pid")).text)).toBe(pids(h)[0]);
  expect(await unanswered("block")).toContain("no ping");
  expect(await use(h, "flaky", "pid")).toMatchObject({ ok: true });
  await until(() => !isAlive(pids(h)[0]));
  expect(pids(h)).toHaveLength(2);
  expect(h.read("heard").match(/block|hang/g)).toEqual(["hang", "block"]);
});

test("an HTTP server keeps its session while it answers pings, and gets a new one after it does not", async () => {
  let sessions = 0;
  let isBlocked = false;
  const site = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const answer = (result) =>
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    if (id === undefined) response.writeHead(202).end();
    else if (method === "initialize") {
      sessions++;
      const serverInfo = { name: "slow", version: "1" };
      answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
    } else if (method === "ping" && !isBlocked) answer({});
    else if (params?.name === "count") answer({ content: [{ type: "text", text: String(sessions) }] });
    else if (params?.name === "many") answer({ content: Array(600_000).fill(0) });
    else if (params?.name === "hang") limit.release();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => site.close().closeAllConnections());
  const url = `http://127.0.0.1:${await until(() => site.address()?.port)}/`;
  const h = await startHearth({ config: { mcpServers: { slow: { type: "http", url, timeoutSeconds: 0.4 } } } });
  const limit = await startDaemonWithHeldTimer(h, 400);
  const hang = () => use(h, "slow", "hang").finally(limit.hold);
  await hang();
  expect((await use(h, "slow", "count")).text).toBe("1");
  isBlocked = true;
  expect((await hang()).text).toContain("no ping");
  expect((await use(h, "slow", "count")).text).toBe("2");
  expect((await use(h, "slow", "many")).text).toContain("500000 values");
});

test("a project's server that waits for trust is not said to be missing", async () => {
  const h = await startHearth();
  await h.cli(["mcp", "add", "--scope", "project", "tracker", h.model.url]);
  expect((await h.cli(["mcp", "logout", "tracker"])).stderr).toMatch(/server tracker is held back.*hearth trust/s);
});
