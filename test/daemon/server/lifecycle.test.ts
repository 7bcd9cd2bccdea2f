import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { statePaths } from "../../../protocol/wire/address.ts";
import {
  CLI_COMMAND,
  call,
  deferred,
  hasProgram,
  isAlive,
  nextApproval,
  ofType,
  ROOT,
  startHearth,
  startSession,
  until,
  YOLO,
} from "../../support/index.ts";
import { RawClient, request } from "../../support/raw-client.ts";

const IS_LONG = process.env.HEARTH_TEST_LONG === "1";

const logOf = (h) => readFileSync(statePaths(h.home).log, "utf8");
const starts = (h) => logOf(h).match(/daemon started/g).length;
const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);
const together = (count, start) => Promise.all(Array.from({ length: count }, start));
const untilFile = (name) => `touch started; until [ -e ${name} ]; do sleep 0.02; done; echo finished`;

/** A copy of this build that calls itself 0.0.1. Returns its CLI. */
function olderRelease(h) {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const dist = join(h.scratch, "older", "dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true });
  for (const name of ["node_modules", "migrations"]) symlinkSync(join(ROOT, name), join(dist, "..", name));
  for (const path of readdirSync(dist).map((name) => join(dist, name)))
    if (path.endsWith(".cjs")) h.write({ [path]: h.read(path).replaceAll(`"${version}"`, '"0.0.1"') });
  return (...args) => h.spawn(process.execPath, [join(dist, "hearth.cjs"), ...args]).finished;
}

test("after a kill, five clients that start together replace the stale socket with exactly one daemon", async () => {
  const h = await startHearth();
  mkdirSync(h.home, { mode: 0o755 });
  await h.cli(["daemon", "start"]);
  for (let round = 1; round <= (IS_LONG ? 20 : 1); round++) {
    await h.killDaemon();
    expect(statSync(h.socket).isSocket()).toBe(true);
    const results = await together(5, () => h.cli(["daemon", "start"]));
    const stderr = expect.stringContaining(`pid ${await h.daemonPid()})`);
    expect(results).toMatchObject(Array(5).fill({ code: 0, stderr }));
    expect(starts(h)).toBe(round + 1);
  }
  const { database, token, log } = statePaths(h.home);
  expect([h.home, h.socket, database, token, log].map(modeOf)).toEqual(["700", "600", "600", "600", "600"]);
}, 300_000);

test("a newer client replaces an older daemon once, when it is idle; an older client never does", async () => {
  const h = await startHearth();
  const older = olderRelease(h);
  const reply = deferred();
  h.model.script({ text: "from the old daemon", hold: reply.promise });
  const turn = older("run", "hello");
  await h.model.request(0);
  const oldPid = await h.daemonPid();
  expect((await h.connect()).info, "during a turn").toMatchObject({ pid: oldPid, version: "0.0.1" });
  reply.resolve();
  expect(await turn).toMatchObject({ code: 0, stdout: "from the old daemon\n" });

  const calls = [{ tool: "bash", input: { command: untilFile("go") } }];
  const batch = RawClient.say(h.socket, request(1, "tools/run", { cwd: h.project, calls }));
  await until(() => h.exists("started"));
  expect((await h.connect()).info.pid, "during tools/run").toBe(oldPid);
  h.write({ go: "" });
  expect((await batch)[0].result.results[0].text).toContain("finished");

  const clients = await together(3, () => h.connect());
  const newPid = await h.daemonPid();
  expect(newPid).not.toBe(oldPid);
  expect(clients.map(({ info }) => info.pid)).toEqual([newPid, newPid, newPid]);

  expect(await older("sessions"), "idle").toMatchObject({ code: 0, stdout: expect.stringContaining("hello") });
  h.model.script(async () => `exit ${(await older("sessions")).code}`);
  expect(await older("run", "again"), "busy").toMatchObject({ code: 0, stdout: "exit 0\n" });
  expect(await h.daemonPid()).toBe(newPid);
  expect(starts(h)).toBe(2);
});

test("the daemon exits when idle, but not under a client or a running turn, and an approval outlasts it", async () => {
  const { h, model, hearth, sessionId } = await startSession({ config: { idleExitSeconds: 0.3 } });
  const outlastIdleTime = () => new Promise((resolve) => setTimeout(resolve, 600));
  const { pid } = hearth.info;
  await outlastIdleTime();
  expect(isAlive(pid)).toBe(true);

  const reply = deferred();
  model.script({ ...call("bash", { command: "touch made" }), hold: reply.promise });
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  hearth.close();
  await outlastIdleTime();
  expect(await h.daemonPid()).toBe(pid);
  reply.resolve();
  await until(() => !isAlive(pid));
  expect(existsSync(h.socket)).toBe(false);
  expect(await nextApproval(await h.connect())).toMatchObject({ sessionId, tool: "bash" });
});

test("a config file that is first made while the daemon is idle sets its idle time", async () => {
  const h = await startHearth();
  await h.cli(["daemon", "start"]);
  const pid = await h.daemonPid();
  // Written until it is noticed, since the watch starts a moment after the daemon does.
  await until(() => {
    if (!isAlive(pid)) return true;
    h.writeConfig({ idleExitSeconds: 0.01 });
    return false;
  });
  expect(existsSync(h.socket)).toBe(false);
});

test("SIGTERM lets running work finish and refuses new prompts; a second one interrupts", async () => {
  const { h, model, hearth, sessionId } = await startSession({ client: { reconnect: false } });
  const reply = deferred();
  model.script({ text: "in time", hold: reply.promise });
  await hearth.call("session/prompt", { sessionId, text: "first" });
  const batch = hearth.call("tools/run", {
    cwd: h.project,
    calls: [{ tool: "bash", input: { command: untilFile("go") } }],
  });
  const listener = await RawClient.open(h.socket);
  await listener.call("session/subscribe", { sessionId });
  await until(() => h.exists("started"));

  process.kill(hearth.info.pid, "SIGTERM");
  await until(async () => (await hearth.call("daemon/status", {})).stopping);
  await expect(hearth.call("session/prompt", { sessionId, text: "late" })).rejects.toMatchObject({ kind: "Stopping" });
  reply.resolve();
  await until(() => ofType(listener.events, "turn.ended")[0]?.status === "completed");
  expect(await h.daemonPid(), "it still listens, for the sake of tools/run").toBe(hearth.info.pid);
  h.write({ go: "" });
  expect((await batch).results[0].text).toContain("finished");
  expect((await listener.closed).at(-1)).toMatchObject({ method: "daemon/stopped" });

  const next = await h.connect({ reconnect: false });
  model.script({ text: "never", hangAfter: 0 });
  await next.call("session/prompt", { sessionId, text: "second" });
  await model.request(1);
  process.kill(next.info.pid, "SIGTERM");
  await until(async () => (await next.call("daemon/status", {})).stopping);
  await h.killDaemon("SIGTERM");
  expect(ofType(await h.events(sessionId), "turn.ended").map(({ status }) => status)).toEqual([
    "completed",
    "interrupted",
  ]);
});

test.skipIf(!hasProgram("socat"))("HEARTH_SOCKET reaches a forwarded daemon, and starts none of its own", async () => {
  const h = await startHearth();
  const env = { HEARTH_HOME: join(h.scratch, "laptop"), HEARTH_SOCKET: join(h.scratch, "forwarded.sock") };
  const nobody = { code: 1, stderr: expect.stringContaining(`No daemon answers at ${env.HEARTH_SOCKET}`) };
  await h.cli(["daemon", "start"]);
  h.spawn("socat", [`UNIX-LISTEN:${env.HEARTH_SOCKET},fork`, `UNIX-CONNECT:${h.socket}`]);
  await until(() => existsSync(env.HEARTH_SOCKET));

  h.model.script("from afar");
  expect(await h.cli(["run", "hello"], { env })).toMatchObject({ code: 0, stdout: "from afar\n" });
  await h.killDaemon();
  expect(await h.cli(["sessions"], { env })).toMatchObject(nobody);
  expect(existsSync(env.HEARTH_HOME)).toBe(false);
});

test("a HEARTH_SOCKET that cannot be used is named, and what is there is left alone", async () => {
  const h = await startHearth({ files: { "notes.txt": "mine" } });
  const start = (path) => h.cli(["daemon", "start"], { env: { HEARTH_SOCKET: path } });
  const failure = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  expect(await start(h.path("notes.txt"))).toMatchObject(failure("in use by something else"));
  expect(h.read("notes.txt")).toBe("mine");
  expect(await start(h.path("x".repeat(120)))).toMatchObject(failure("HEARTH_SOCKET is too long"));

  const other = createServer((socket) => socket.on("error", () => {}).end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  onTestFinished(() => void other.close());
  await once(other.listen(h.path("other.sock")), "listening");
  expect(await start(h.path("other.sock"))).toMatchObject(failure("is not a Hearth daemon"));
});

test("a home too long for a socket gets a short private one", async () => {
  const h = await startHearth();
  h.env.HEARTH_HOME = join(h.scratch, "é".repeat(60));
  expect((await h.cli(["daemon", "start"])).code).toBe(0);
  const status = JSON.parse((await h.cli(["daemon", "status", "--json"], { env: { TMPDIR: h.scratch } })).stdout);
  expect(status).toMatchObject({ home: h.env.HEARTH_HOME, socket: h.socket });
  expect(Buffer.byteLength(h.socket)).toBeLessThan(100);
  expect([dirname(h.socket), h.socket].map(modeOf)).toEqual(["700", "600"]);
});

test.skipIf(!existsSync("/proc/self/fd"))(
  "sessions in many folders leave no handles or children behind",
  async () => {
    const h = await startHearth();
    const hearth = await h.connect();
    const { pid } = hearth.info;
    const calls = [call("grep", { pattern: "a" }), call("bash", { command: "cat a.txt" })].flatMap(
      ({ calls }) => calls,
    );
    h.model.respond(({ lastResults }) => (lastResults.length ? `ok: ${lastResults.map(({ ok }) => ok)}` : { calls }));
    const visit = async (from, to) => {
      for (let index = from; index < to; index++) {
        h.write({ [`${index}/a.txt`]: "a\n" });
        const session = await hearth.createSession({ cwd: h.path(String(index)), settings: YOLO });
        expect((await session.send("look")).text).toBe("ok: true,true");
      }
    };
    const handles = () => readdirSync(`/proc/${pid}/fd`).length;
    const children = () => spawnSync("ps", ["-o", "args=", "--ppid", String(pid)], { encoding: "utf8" }).stdout;

    await visit(0, 3);
    const warm = handles();
    await visit(3, IS_LONG ? 300 : 12);
    await expect.poll(children, { timeout: 15_000 }).toBe("");
    await expect.poll(handles, { timeout: 15_000 }).toBeLessThanOrEqual(warm + 2);
  },
  600_000,
);

// A user namespace has its own allowance of watches, so the kernel refuses this daemon and nobody else.
const NO_WATCHES = ["-Ur", "sh", "-c", 'echo 0 > /proc/sys/user/max_inotify_watches && exec "$@"', "sh"];

test.skipIf(spawnSync("unshare", [...NO_WATCHES, "true"]).status !== 0)("all works when watching fails", async () => {
  const h = await startHearth({ files: { seen: "old\n" } });
  h.spawn("unshare", [...NO_WATCHES, ...CLI_COMMAND, "daemon", "run"]);
  await until(() => h.daemonPid());

  const changeOnceWatchingFailed = async () => {
    await until(() => /ENOSPC.*cannot watch files/.test(logOf(h)));
    h.write({ seen: "changed\n" });
    return call("list_dir");
  };
  h.model.script(call("read_file", { path: "seen" }), changeOnceWatchingFailed, "fine");
  expect(await h.cli(["run", "hello"])).toMatchObject({ code: 0, stdout: "fine\n" });
  expect(h.model.lastRequest.lastText).toContain("seen");
  expect(starts(h)).toBe(1);
});

test("a daemon listens again when its socket is deleted, and steps down when its whole folder is", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  const { pid } = await hearth.call("daemon/status", {});
  rmSync(h.socket);
  expect((await h.cli(["sessions"])).code).toBe(0);
  expect(modeOf(h.socket)).toBe("600");
  expect(await hearth.call("daemon/status", {})).toMatchObject({ pid });
  expect(starts(h)).toBe(1);
  hearth.close();

  rmSync(h.home, { recursive: true });
  expect((await h.cli(["daemon", "start"])).code).toBe(0);
  await until(() => !isAlive(pid));
  expect((await h.cli(["daemon", "status"])).code).toBe(0);
});
