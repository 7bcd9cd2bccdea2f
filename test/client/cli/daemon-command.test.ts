import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { isAlive, startHearth, until } from "../../support/index.ts";

test("start, status, logs and stop, each harmless when repeated", async () => {
  const h = await startHearth();
  const daemon = (...args) => h.cli(["daemon", ...args]);
  expect((await daemon("status")).code).toBe(1);
  expect((await daemon("stop")).code).toBe(0);
  expect(await h.daemonPid()).toBeUndefined();

  expect((await daemon("start")).code).toBe(0);
  const pid = await h.daemonPid();
  expect((await daemon("start")).code).toBe(0);
  expect(JSON.parse((await daemon("status", "--json")).stdout)).toMatchObject({ pid, socket: h.socket });
  expect(await daemon("status")).toMatchObject({ code: 0, stdout: expect.stringContaining(String(pid)) });
  expect([h.home, h.socket].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  expect((await daemon("stop")).code).toBe(0);
  expect(await h.daemonPid()).toBeUndefined();
  await until(() => !isAlive(pid));
  expect(await daemon("logs")).toMatchObject({ code: 0, stdout: expect.stringContaining(String(pid)) });
  expect(await h.daemonPid()).toBeUndefined();
});

test("run stays in the foreground, refuses a second daemon, and ends cleanly on SIGTERM", async () => {
  const h = await startHearth();
  const { child, finished } = h.spawnCli(["daemon", "run"]);
  const pid = await until(() => h.daemonPid());
  expect(await h.cli(["daemon", "run"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/already|another/i) });
  expect(await h.daemonPid()).toBe(pid);

  child.kill("SIGTERM");
  expect((await finished).code).toBe(0);
  expect(isAlive(pid)).toBe(false);
});
