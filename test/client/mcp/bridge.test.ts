import { symlinkSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CallToolResultSchema, JSONRPCMessageSchema, ListToolsResultSchema } from "@modelcontextprotocol/core";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished, test } from "vitest";
import { CLI, isAlive, startHearth, until } from "../../support/index.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const write = (path, content) => ({ tool: "write_file", input: { path, content } });

async function startBridge(h, { args = [], env = {}, options = {} } = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const launch = { command: CLI, args: ["mcp", ...args], cwd: h.project, env: { ...h.env, ...env } };
  await client.connect(new StdioClientTransport(launch));
  onTestFinished(async () => {
    await client.close();
    expect(errors).toEqual([]);
  });
  const call = async (name, input, options) => {
    const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }, options));
    return { ...result, text: result.content.map(({ text }) => text).join("\n") };
  };
  const list = async () => ListToolsResultSchema.parse(await client.listTools()).tools;
  return { call, list, batch: (...calls) => call("batch", { calls }) };
}

test("it offers the daemon's reading tools and batch, with an agent's rights", async () => {
  const h = await startHearth({
    files: {
      "app/a.ts": "export function one() {}\n",
      "app/dot.png": Buffer.from(PIXEL, "base64"),
      "app/tls.pem": "hidden",
      "above.txt": "hidden",
    },
    config: { autoApprove: true, mcpServers: { other: { command: "touch", args: ["ran"] } } },
  });
  await h.spawn("sh", ["-c", "git init -q && git add a.ts"], { cwd: "app" }).finished;
  symlinkSync("../above.txt", h.path("app/link.txt"));
  const { call, list, batch } = await startBridge(h, { args: ["-C", "app"] });

  const [first, ...readers] = await list();
  expect(readers.pop()).toMatchObject({ name: "wait", annotations: { readOnlyHint: true } });
  const { tools: own } = await (await h.connect()).call("tools/list", { cwd: h.project });
  expect(first).toMatchObject({ name: "batch", annotations: { readOnlyHint: false, destructiveHint: true } });
  expect(first.description).toContain("write_file {path, content}");
  expect(readers.map(({ name }) => name)).toEqual(expect.arrayContaining(["read_file", "grep", "map", "git"]));
  for (const { name, description, inputSchema, annotations } of readers) {
    expect(own).toContainEqual(expect.objectContaining({ name, description, inputSchema, level: "read" }));
    expect(annotations.readOnlyHint).toBe(true);
  }
  for (const { inputSchema } of [first, ...readers]) expect(new Ajv2020().validateSchema(inputSchema)).toBe(true);

  expect(await call("map", { path: "a.ts" })).toMatchObject({ isError: false, text: expect.stringContaining("one") });
  expect((await call("read_file", { path: "dot.png" })).content[1]).toEqual({
    type: "image",
    mimeType: "image/png",
    data: PIXEL,
  });
  expect((await call("git", { op: "status" })).text).toContain("a.ts: added");
  await expect(call("write_file", { path: "b", content: "" })).rejects.toMatchObject({ code: -32602 });

  for (const [attempt, cause] of [
    [call("read_file", { path: "gone.ts" }), /does not exist/],
    [call("read_file", { path: 7 }), /Invalid input for read_file/],
    [call("batch", { calls: [] }), /Invalid input for batch/],
    [call("read_file", { path: "../above.txt" }), /outside/],
    [call("read_file", { path: "link.txt" }), /outside/],
    [call("read_file", { path: "tls.pem" }), /deny list/],
    [batch(write("../above.txt", "")), /outside/],
    [batch({ tool: "bash", input: { command: "touch ran" } }), /may not run commands/],
    [batch({ tool: "git_commit", input: { message: "x" } }), /may not run commands/],
    [call("git", { op: "status", repo: ".." }), /outside/],
    [batch({ tool: "read_docs", input: { source: h.model.url } }), /may not fetch/],
    [batch({ tool: "mcp", input: { server: "other" } }), /may not/],
    [batch({ tool: "mcp", input: { server: "other", tool: "any" } }), /may not/],
  ]) {
    expect(await attempt).toMatchObject({ isError: true, text: expect.stringMatching(cause) });
  }
  expect([h.exists("app/ran"), h.exists("ran"), h.read("above.txt")]).toEqual([false, false, "hidden"]);
});

test("a stale write is refused even after the daemon was killed, and a write can be undone", async () => {
  const h = await startHearth({ files: { "a.txt": "first\n" } });
  const { call, batch } = await startBridge(h, { options: { versionNegotiation: { mode: "auto" } } });
  await call("read_file", { path: "a.txt" });
  h.write({ "a.txt": "the user's\n" });
  await h.killDaemon();

  expect(await batch(write("b.txt", "b"), write("a.txt", "stale\n"))).toMatchObject({
    isError: true,
    text: expect.stringContaining("has changed since you last read it"),
  });
  expect([h.read("a.txt"), h.exists("b.txt")]).toEqual(["the user's\n", false]);

  await call("read_file", { path: "a.txt" });
  for (const content of ["second\n", "third\n"]) expect((await batch(write("a.txt", content))).isError).toBe(false);
  expect((await h.cli(["undo", "--batch"])).code).toBe(0);
  expect(h.read("a.txt")).toBe("second\n");
});

test("read-only mode holds for batch, and a cancelled call ends its work and no other", async () => {
  const slow = { glob: "*.txt", command: "echo $$ > pid; exec sleep 60" };
  const h = await startHearth({ files: { "a.txt": "first\n" }, config: { validators: { slow } } });
  for (const mode of [{ args: ["--read-only"] }, { env: { HEARTH_READ_ONLY: "1" } }]) {
    const { list, batch } = await startBridge(h, mode);
    expect((await list()).filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
    expect(await batch(write("a.txt", ""))).toMatchObject({
      isError: true,
      text: expect.stringContaining("read-only"),
    });
    expect((await batch({ tool: "validate" }, { tool: "head", input: { path: "a.txt" } })).text).toContain("first");
    expect(h.exists("pid")).toBe(false);
  }

  const { call } = await startBridge(h);
  const cancel = new AbortController();
  const running = call("validate", { path: "a.txt" }, { signal: cancel.signal });
  await until(() => h.exists("pid") && h.read("pid").endsWith("\n"));
  const beside = call("read_file", { path: "a.txt" });
  cancel.abort();
  await expect(running).rejects.toThrow();
  expect((await beside).text).toContain("first");
  await until(() => !isAlive(Number(h.read("pid"))));

  expect(await h.cli(["mcp", "-C", "gone"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("no folder"),
  });

  const bridge = h.spawnCli(["mcp"], { stdin: null });
  const answered = new Promise((resolve) => bridge.child.stdout.once("data", resolve));
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "old", version: "1" } };
  bridge.child.stdin.write(`not json\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  await answered;
  bridge.child.stdin.end();
  const { code, stdout } = await bridge.finished;
  expect([code, JSONRPCMessageSchema.parse(JSON.parse(stdout)).result.protocolVersion]).toEqual([0, "2025-06-18"]);
});

test("wait returns when something happens or the time is up, and a cancel ends it in the daemon", async () => {
  const h = await startHearth();
  const { call } = await startBridge(h);
  const hearth = await h.connect();
  const connections = async () => (await hearth.call("daemon/status", {})).connections;

  // Slower than a burst, which counts only once it is over.
  let edits = 0;
  const editing = setInterval(() => h.write({ "out.log": `${++edits}\n` }), 1000);
  const changed = await call("wait", { file: "out.log" }).finally(() => clearInterval(editing));
  expect(changed.text).toContain("out.log");
  expect((await call("wait", { seconds: 60, timeoutSeconds: 0.01 })).text).toContain("Nothing happened");
  expect(await call("wait", { seconds: 1, file: "a" })).toMatchObject({ isError: true });

  const { id: sessionId } = await hearth.createSession({ cwd: h.project });
  const { watchId } = await hearth.call("watch/add", { sessionId, text: "Look.", on: { seconds: 3600 } });
  await until(async () => (await connections()) === 1);
  const cancelling = new AbortController();
  const waiting = call("wait", { watchId }, { signal: cancelling.signal });
  await until(async () => (await connections()) === 2);
  cancelling.abort();
  await expect(waiting).rejects.toThrow();
  await until(async () => (await connections()) === 1);
});
