import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import { call, hasProgram, isAlive, startHearth, until } from "../../support/index.ts";
import { openSession, peakMemory, runTool } from "../calls.ts";

const bash = (h, command, more = {}) => runTool(h, "bash", { command, ...more });
const pidIn = (h, file) => until(() => h.exists(file) && Number(h.read(file)));

test("a command reports stdout, stderr and how it ended", async () => {
  const h = await startHearth();
  expect(await bash(h, "pwd")).toMatchObject({ ok: true, text: `${h.project}\n[exit code 0]` });
  expect(await bash(h, "echo é; echo bad >&2; exit 3")).toMatchObject({
    ok: false,
    text: "é\n[stderr]\nbad\n[exit code 3]",
  });
  expect(await bash(h, "kill -KILL $$")).toMatchObject({ ok: false, text: "[killed by SIGKILL]" });
  expect(await bash(h, "echo \0")).toMatchObject({ ok: false, text: expect.stringContaining("NUL") });
  expect(await bash(h, `: ${"x".repeat(3e6)}`)).toMatchObject({ ok: false, text: expect.stringContaining("too long") });
});

test("commands get the environment of the client that asks, without the model's key", async () => {
  const h = await startHearth({ env: { FIRST: "first" } });
  const command = 'echo "$FIRST|$VIRTUAL_ENV|$HEARTH|$NO_COLOR|$CI|$ANTHROPIC_API_KEY|$HEARTH_FOLDER|$PATH"';
  expect((await bash(h, command)).text).toContain(`first||1|1|1||${h.project}|${h.env.PATH}\n`);

  const PATH = `/venv/bin${delimiter}${h.env.PATH}`;
  h.model.script(call("bash", { command }), "Done.");
  await h.cli(["run", "--yolo", "show it"], { env: { FIRST: undefined, VIRTUAL_ENV: "/venv", CI: "false", PATH } });
  expect(h.model.lastRequest.lastResults[0].text).toContain(`|/venv|1|1|false||${h.project}|${PATH}\n`);
});

test.runIf(hasProgram("git"))("nothing waits for an editor, a pager, input or a terminal", async () => {
  const h = await startHearth({ files: { a: "a" }, env: { EDITOR: "vi", GIT_EDITOR: "vi", PAGER: "less" } });
  expect(await bash(h, "git init -q && git add a && git -c user.name=a -c user.email=a@b.test commit")).toMatchObject({
    ok: false,
    text: expect.stringContaining("empty commit message"),
  });
  expect((await bash(h, "cat; echo $PAGER")).text).toBe("cat\n[exit code 0]");
  expect(await bash(h, "read line </dev/tty")).toMatchObject({ ok: false, outcome: "exit code 1" });
});

test("a background process does not hold the call up, may print freely, and ends with the daemon", async () => {
  const h = await startHearth();
  const noisy = "until [ -e go ]; do sleep 0.05; done; head -c 2000000 /dev/zero && touch printed; sleep 40";
  const result = await bash(h, `(${noisy}) & echo $! > pid; echo ready`);
  expect(result).toMatchObject({ ok: true, text: expect.stringMatching(/^ready\n\[Background processes keep/) });

  h.write({ go: "" });
  await until(() => h.exists("printed"));
  const pid = await pidIn(h, "pid");
  expect(isAlive(pid)).toBe(true);
  await h.cli(["daemon", "stop"]);
  await until(() => !isAlive(pid));
});

test("a timeout ends the whole tree, orphans and the stubborn included", async () => {
  const h = await startHearth();
  await startDaemonWithHeldTimer(h, 400, "begun");
  const children = [
    "sleep 90 & echo $! >> pids",
    "(env -i sleep 90 & echo $! >> pids)",
    "(set -m; sleep 90 & echo $! >> pids)",
    "(trap '' TERM; sleep 90 & echo $! >> pids)",
    "set -m; env -i sleep 90 & echo $! >> pids",
  ];
  const result = await bash(h, `${children.join("\n")}\necho $$ >> pids; echo started; : > begun; sleep 90`, {
    timeout_ms: 400,
  });
  expect(result).toMatchObject({ ok: false, text: expect.stringMatching(/^started\n.*timed out after 400 ms/s) });
  expect(h.read("pids").trim().split("\n").map(Number).map(isAlive)).toEqual(Array(6).fill(false));
});

test("a cancel ends the command and keeps what it printed", async () => {
  const h = await startHearth();
  const session = await openSession(h, { autoApprove: true });
  const turnId = await session.start(call("bash", { command: "echo partial; sleep 90 & echo $! > pid; wait" }));
  const pid = await pidIn(h, "pid");
  await session.cancel();
  expect((await session.finish(turnId)).results).toMatchObject([
    { ok: false, text: expect.stringMatching(/^partial/) },
  ]);
  expect(isAlive(pid)).toBe(false);
});

test("the next daemon ends what a killed one left running, and nothing else", async () => {
  const h = await startHearth();
  const bystander = h.spawn("sleep", ["90"]);
  const session = await openSession(h, { autoApprove: true });
  await session.start(call("bash", { command: "sleep 90 & echo $! > pid; wait" }));
  const pid = await pidIn(h, "pid");
  await h.killDaemon();
  await h.cli(["daemon", "start"]);
  await until(() => !isAlive(pid));
  expect(isAlive(bystander.child.pid)).toBe(true);
});

test.runIf(process.platform === "linux")("of 200 MB of output the head, the tail and the size are kept", async () => {
  const h = await startHearth();
  await bash(h, "true");
  const before = await peakMemory(h);
  const { text } = await bash(h, "echo first; yes 123456789 | head -c 200000000; echo last; echo warning >&2");

  const [, start, omitted, end] = /^(first\n.*)\n\[(\d+) bytes left out.*?\]\n(.*last\n)\[stderr\]\nwarning/s.exec(
    text,
  );
  expect(start.length + Number(omitted) + end.length).toBe(200_000_011);
  expect(text.length).toBeLessThanOrEqual(40_000);
  expect((await peakMemory(h)) - before).toBeLessThan(80);
});

test("output is never cut inside a character", async () => {
  const h = await startHearth({ files: { even: "😀".repeat(50_000), odd: `x${"😀".repeat(50_000)}x` } });
  for (const file of ["even", "odd"]) {
    expect((await bash(h, `cat ${file}`)).text).toMatch(/^x?😀+\n\[\d+ bytes left out.*\]\n😀+x?\n\[exit code 0\]$/u);
  }
});
