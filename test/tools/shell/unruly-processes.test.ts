import { join } from "node:path";
import { expect, test } from "vitest";
import { Pace } from "../../../tools/programs/pace.ts";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import { isAlive, startHearth, until, YOLO } from "../../support/index.ts";
import { openSession, runTool } from "../calls.ts";

const SERVER = ["node", join(import.meta.dirname, "../language/unruly-language-server.mjs")];
/** Throws until the first one is written. */
const pids = (h) => h.read("pids").match(/\d+/g).map(Number);

async function project(fault, timeoutSeconds) {
  const h = await startHearth({ files: { fault, "a.odd": "a\n" } });
  const allow = (timeoutSeconds) =>
    h.writeConfig({ languageServers: { odd: { command: SERVER, extensions: { ".odd": "odd" }, timeoutSeconds } } });
  allow(timeoutSeconds);
  await startDaemonWithHeldTimer(h, timeoutSeconds * 1000, "initialized");
  await h.cli(["trust", "--yes"]);
  return { h, allow, ask: () => runTool(h, "code", { op: "diag", target: "a.odd" }) };
}

test.each([
  ["yes", 60, "Content-Length"],
  ["length", 60, "over 64 MiB"],
  ["values", 60, "500000 values"],
  ["text", 60, "no JSON object"],
  ["blocked", 2, "did not answer"],
  ["blockedInIndex", 2, "skipped"],
])("a language server with the fault %s is ended, and the next one works", async (fault, seconds, cause) => {
  const { h, allow, ask } = await project(fault, seconds);
  const daemon = await h.daemonPid();
  expect((await ask()).text).toContain(cause);
  await until(() => !isAlive(pids(h)[0]));
  h.write({ fault: "none" });
  allow(60);
  expect((await ask()).text).not.toContain("skipped");
  expect(pids(h)).toHaveLength(2);
  expect(await h.daemonPid()).toBe(daemon);
});

test("yes itself is ended, as a language server, an MCP server and a persistent validator", async () => {
  const yes = "echo $$ >> pids; exec yes";
  const h = await startHearth({
    files: { "a.odd": "a\n" },
    config: {
      languageServers: { odd: { command: ["sh", "-c", yes], extensions: { ".odd": "odd" }, timeoutSeconds: 1 } },
      mcpServers: { odd: { command: "sh", args: ["-c", yes] } },
      validators: { odd: { glob: "*.txt", command: yes, persistent: true } },
    },
  });
  await h.cli(["trust", "--yes"]);
  expect((await runTool(h, "code", { op: "diag", target: "a.odd" })).text).toContain("skipped");
  expect((await runTool(h, "mcp", { server: "odd" })).text).toContain("no messages");
  expect((await runTool(h, "write_file", { path: "b.txt", content: "b" })).text).toContain("no messages");
  await until(() => !pids(h).some(isAlive));
});

test("a flood of valid notifications, or on stderr, ends a server, and a flood ends a notifier", async () => {
  const flooded = async (fault) => {
    const { h, ask } = await project(fault, 120);
    expect((await ask()).text).toContain("flooded");
    await until(() => !isAlive(pids(h)[0]));
  };
  const notifier = async () => {
    const h = await startHearth({ config: { notifiers: { loud: { command: "echo $$ >> pids; exec yes" } } } });
    await runTool(h, "list_dir");
    await until(() => !isAlive(pids(h)[0]), 45_000);
    expect((await h.cli(["daemon", "logs"])).stdout).toContain("flooded");
  };
  await Promise.all([flooded("notifications"), flooded("stderr"), notifier()]);
});

test("a server that is still indexing outlives the timeout", async () => {
  const { h, ask } = await project("index", 2);
  expect((await ask()).text).toContain("still loading");
  expect((await ask()).text).toContain("still loading");
  expect(pids(h).map(isAlive)).toEqual([true]);
  h.write({ indexed: "" });
  await until(async () => !(await ask()).text.includes("skipped"));
  expect(pids(h)).toHaveLength(1);
});

test("a burst passes at once, and what follows it must wait", () => {
  const pace = new Pace();
  expect(pace.charge(16 * 2 ** 20)).toBe(0);
  expect(pace.charge(2 ** 30)).toBeGreaterThan(60_000);
});

test("a job that floods is held back, and can be read and stopped while other calls are served", async () => {
  const h = await startHearth({ files: { "a.txt": "milk\n" } });
  const session = await openSession(h, YOLO);
  const shell = async (input) => (await session.turn([{ tool: "shell", input }], "allow")).results[0];
  await shell({ command: "yes | head -c 4000000000; touch finished", background: true, wait_for: "y" });
  expect((await runTool(h, "read_file", { path: "a.txt" })).text).toContain("milk");
  expect(JSON.stringify(await shell({ job: 1, stop: true }))).toContain("job 1: stopped");
  expect(h.exists("finished")).toBe(false);
});
