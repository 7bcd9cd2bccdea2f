import { readdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { startHearth, until } from "../support/index.ts";
import { SteppedDaemon } from "./daemon.ts";

async function killAt(h, fault, work): Promise<void> {
  const daemon = new SteppedDaemon(h, { kind: "kill", ...fault });
  onTestFinished(() => daemon.kill());
  await daemon.listening;
  await expect(work(await h.connect({ reconnect: false }))).rejects.toThrow();
}

test("a fork that a kill cuts short leaves nothing, and a deletion that it cuts short is finished", async () => {
  const h = await startHearth();
  const session = await (await h.connect()).createSession({ cwd: h.project });
  const sessionId = session.id;
  h.model.script("Hello.");
  await session.send("Hi.");
  await h.cli(["daemon", "stop"]);
  const database = new Sqlite(join(h.home, "hearth.db"));
  onTestFinished(() => void database.close());
  // Enough to take many transactions, between a queued prompt and its turn.
  const at = database.prepare("SELECT seq FROM events WHERE type = 'prompt.queued'").pluck().get();
  database.exec(`UPDATE events SET seq = seq + 5000, json = json_set(json, '$.seq', seq + 5000) WHERE seq > ${at};
    WITH RECURSIVE n (seq) AS (SELECT ${at + 1} UNION ALL SELECT seq + 1 FROM n WHERE seq < ${at + 5000})
    INSERT INTO events (session_id, seq, type, json) SELECT '${sessionId}', seq, 'notice',
      json_object('type', 'notice', 'level', 'info', 'text', 'x', 'seq', seq, 'at', 1, 'by', 'hearth') FROM n;
    UPDATE sessions SET seq = seq + 5000`);
  const hidden = database.prepare("SELECT count(*) FROM sessions WHERE hidden").pluck();
  const listedAfterRestart = async () => {
    expect(hidden.get()).toBe(1);
    const { sessions } = await (await h.connect({ reconnect: false })).call("session/list", {});
    await until(() => hidden.get() === 0);
    await h.cli(["daemon", "stop"]);
    return sessions.map((each) => each.sessionId);
  };

  await killAt(h, { only: "notice", at: 2 }, (hearth) => hearth.call("session/fork", { sessionId }));
  expect(await listedAfterRestart()).toEqual([sessionId]);
  await killAt(h, { only: "events", at: 1 }, (hearth) => hearth.call("session/delete", { sessionId }));
  expect(await listedAfterRestart()).toEqual([]);
  expect(database.prepare("SELECT count(*) FROM events").pluck().get()).toBe(0);
});

test("a large change set that a kill cuts short is taken back, while it is staged or renamed", async () => {
  const names = [..."abcdef"];
  const h = await startHearth({ files: Object.fromEntries(names.map((name) => [name, "old\n"])) });
  const calls = [{ tool: "replace", input: { pattern: "old", replacement: "new" } }];
  for (const only of ["write", "rename"]) {
    await killAt(h, { only, at: 4 }, (hearth) => hearth.call("tools/run", { cwd: h.project, calls }));
    expect(names.filter((name) => h.read(name) === "new\n")).toHaveLength(only === "write" ? 0 : 3);
    await h.cli(["daemon", "start"]);
    await h.cli(["daemon", "stop"]);
    expect(readdirSync(h.project).sort()).toEqual(names);
    expect(new Set(names.map((name) => h.read(name)))).toEqual(new Set(["old\n"]));
  }
});
