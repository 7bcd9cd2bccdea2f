import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findDaemonProcess } from "../../../client/sdk/daemon-process.ts";
import { addressOf } from "../../../protocol/wire/address.ts";
import { call, isAlive, startHearth, until, YOLO } from "../../support/index.ts";

async function freeze(h) {
  await h.cli(["daemon", "start"]);
  const pid = await h.daemonPid();
  process.kill(pid, "SIGSTOP");
  onTestFinished(() => void (isAlive(pid) && process.kill(pid, "SIGCONT")));
  return pid;
}

test("status, stop and doctor name the way out of a frozen daemon, and other clients wait for it", async () => {
  const h = await startHearth();
  const pid = await freeze(h);
  const waiting = h.cli(["sessions"]);
  const commands = [["daemon", "status", "--json"], ["daemon", "stop"], ["doctor"]];
  const results = await Promise.all(commands.map((args) => h.cli(args)));
  for (const { code, stdout, stderr } of results) {
    expect(code).toBe(1);
    expect(stdout + stderr).toContain("hearth daemon stop --now");
  }
  expect(JSON.parse(results[0].stdout)).toMatchObject({ running: true, answering: false, pid });
  process.kill(pid, "SIGCONT");
  expect((await waiting).code).toBe(0);
  expect(await h.daemonPid()).toBe(pid);
});

test("stop --now kills a frozen daemon, and the next command starts another", async () => {
  const h = await startHearth();
  const pid = await freeze(h);
  expect(await h.cli(["daemon", "stop", "--now"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("killed"),
  });
  await until(() => !isAlive(pid));
  expect((await h.cli(["sessions"])).code).toBe(0);
});

test("a pid that now belongs to another process is not taken for the daemon's", async () => {
  const [h, other] = await Promise.all([startHearth(), startHearth()]);
  await Promise.all([h, other].map((each) => each.cli(["daemon", "start"])));
  const address = addressOf({ HEARTH_HOME: h.home });
  expect(await findDaemonProcess(address)).toBe(await h.daemonPid());
  expect(await findDaemonProcess({ ...address, socket: other.socket })).toBeUndefined();
  writeFileSync(join(h.home, "daemon.pid"), readFileSync(join(other.home, "daemon.pid")));
  expect(await findDaemonProcess(address)).toBeUndefined();
});

test("with a frozen editor, reads come from the disk and writes are refused, until it answers again", async () => {
  const h = await startHearth({ files: { "a.txt": "disk\n" } });
  const thaws = [];
  let isFrozen = true;
  const hearth = await h.connect({
    onBufferRead: () => (isFrozen ? new Promise((resolve) => thaws.push(resolve)) : "typed\n"),
  });
  const session = await hearth.createSession({ cwd: h.project, settings: YOLO });
  await hearth.call("session/serveBuffers", { sessionId: session.id });
  const run = async (step) => {
    h.model.script(step, "Done.");
    await session.send("go");
    return h.model.lastRequest.lastResults[0].text;
  };
  const read = call("read_file", { path: "a.txt" });
  // At the first miss's five seconds each, these would outlast the test.
  for (let count = 0; count < 15; count++) expect(await run(read)).toMatch(/disk.*does not answer/s);
  expect(await run(call("write_file", { path: "a.txt", content: "new\n" }))).toContain("Nothing was written");
  expect(h.read("a.txt")).toBe("disk\n");

  isFrozen = false;
  for (const thaw of thaws) thaw("stale\n");
  await until(async () => (await run(read)).includes("typed"));
});
