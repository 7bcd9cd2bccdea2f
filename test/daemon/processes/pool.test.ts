import { once } from "node:events";
import { tmpdir } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { Pool } from "../../../daemon/processes/pool.ts";
import { until } from "../../support/index.ts";
import { isAlive } from "../../support/processes.ts";

function openPool(idleMs) {
  const recorded = new Set();
  const ledger = { record: ({ token }) => recorded.add(token), forget: (token) => recorded.delete(token) };
  const connect = async ({ stdout }) => Number(String(await once(stdout, "data")));
  const pool = new Pool({ ledger, most: 1, idleMs, connect });
  onTestFinished(() => pool.close());
  const startup = { program: "/bin/sh", args: ["-c", "echo $$; read line"], cwd: tmpdir() };
  return { recorded, use: (env, work = async (pid) => pid) => pool.use({ ...startup, env }, work) };
}

test("a process is shared by those who would start it alike, and makes room only when unused", async () => {
  const { use } = openPool(60_000);
  const first = await use({ A: "1" });
  expect(await use({ A: "1", OLDPWD: "/" })).toBe(first);
  await expect(use({ A: "1" }, () => use({ A: "2" }))).rejects.toThrow("in use");
  expect(await use({ A: "2" })).not.toBe(first);
  expect(isAlive(first)).toBe(false);
});

test("an idle process is ended and leaves the ledger", async () => {
  const { use, recorded } = openPool(20);
  const pid = await use({});
  expect(recorded.size).toBe(1);
  await until(() => recorded.size === 0);
  expect(isAlive(pid)).toBe(false);
});
