import { rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { call, nextApproval, ofType, startSession, until, untilIdle, YOLO } from "../../support/index.ts";

const ASKS = { permissions: { ask: ["read(*.env)"] } };
const read = (path) => ({ tool: "read_file", input: { path } });
const bash = (command) => ({ tool: "bash", input: { command } });
const edit = (path, new_string) => ({ tool: "edit_file", input: { path, old_string: "old", new_string } });
const allow = (hearth, { approvalId }) => hearth.call("approval/answer", { approvalId, decision: "allow" });

async function startWaiting(options, ...replies) {
  const started = await startSession(options);
  started.model.script(...replies);
  await started.hearth.call("session/prompt", { sessionId: started.sessionId, text: "go", unattended: "wait" });
  return started;
}

test.each([
  ["was settled", () => {}],
  // As the first release left it.
  ["was left open", (database) => database.exec("UPDATE change_sets SET state = 'open'")],
])("a restart does not take back an edit for a change set that failed earlier and %s", async (name, alter) => {
  const command = "! grep -q BAD {file} || { echo saved >> {file}; exit 1; }";
  const config = { validators: { picky: { glob: "b", command } } };
  const { h, hearth } = await startSession({ files: { a: "old\n", b: "old\n" }, config });
  const run = async (...calls) => (await hearth.call("tools/run", { cwd: h.project, calls })).results;
  expect((await run(edit("a", "new"), edit("b", "BAD")))[0].text).toContain("Not put back");
  expect(h.read("a")).toBe("old\n");
  const database = new Sqlite(join(h.home, "hearth.db"));
  expect(database.prepare("SELECT state FROM change_sets").pluck().all()).toEqual(["stuck"]);
  if (name === "was left open")
    database
      .prepare("INSERT INTO changes (change_set, path, before, after) SELECT 1, ?, ?, ?")
      .run(h.path("a"), ...versionsIn(database));
  alter(database);
  database.close();

  await run(edit("a", "new"));
  await h.cli(["daemon", "stop"]);
  await h.cli(["daemon", "start"]);
  expect([h.read("a"), h.read("b")]).toEqual(["new\n", "BAD\nsaved\n"]);
});

function versionsIn(database) {
  return ["old\n", "new\n"].map((text) => {
    database.prepare("INSERT INTO contents (version, bytes) VALUES (?, ?)").run(text, Buffer.from(text));
    return text;
  });
}

test.each([
  ["was recorded", "", { ok: true }],
  // As the first release left it.
  [
    "was not recorded",
    "UPDATE events SET json = json_set(json, '$.callId', '') WHERE type = 'tool.progressed'",
    { ok: false, outcome: expect.stringContaining("Outcome unknown") },
  ],
])(
  "a command in a batch that %s does not run again when a later step is allowed after a kill",
  async (_name, sql, first) => {
    const batch = call("batch", { calls: [bash("echo ran >> runs"), read("a.env")] });
    const options = { files: { "a.env": "x" }, config: ASKS, settings: YOLO };
    const { h, hearth, sessionId } = await startWaiting(options, batch, "Done.");
    const approval = await nextApproval(hearth);
    await h.killDaemon();
    new Sqlite(join(h.home, "hearth.db")).exec(sql).close();
    await allow(hearth, approval);
    await untilIdle(hearth, sessionId);
    expect(h.read("runs")).toBe("ran\n");
    expect(ofType(await h.events(sessionId), "tool.finished")[0].calls).toMatchObject([first, { ok: true }]);
  },
);

test("of two reads that ask, the one that is not answered after a kill still asks", async () => {
  const options = { files: { "a.env": "first", "b.env": "second" }, config: ASKS };
  const { h, hearth, model, sessionId } = await startWaiting(
    options,
    { calls: [read("a.env"), read("b.env")] },
    "Done.",
  );
  const open = async () => (await hearth.call("approval/list", {})).approvals;
  const [first, second] = await until(async () => (await open()).length === 2 && open());
  await h.killDaemon();
  await allow(hearth, first);
  await until(async () => ofType(await h.events(sessionId), "tool.finished").length > 0);
  expect(await open()).toEqual([second]);
  await allow(hearth, second);
  await untilIdle(hearth, sessionId);
  expect(model.lastRequest.results).toMatchObject([{ ok: true }, { ok: true }]);
});

test("a question that no longer arises after a restart is withdrawn", async () => {
  const options = { files: { "a.env": "first", "b.env": "second" }, config: ASKS };
  const { h, hearth, sessionId } = await startWaiting(options, { calls: [read("a.env"), read("b.env")] }, "Done.");
  await until(async () => (await hearth.call("approval/list", {})).approvals.length === 2);
  await h.killDaemon();
  h.writeConfig({});
  await allow(hearth, await nextApproval(hearth));
  await untilIdle(hearth, sessionId);
  const types = (await h.events(sessionId)).map((event) => event.decision ?? event.type);
  expect(types.indexOf("withdrawn")).toBeLessThan(types.lastIndexOf("assistant.message"));
  expect(types).toContain("withdrawn");
});

test("an edit that is asked anew because its file moved on is still applied after a kill", async () => {
  const { h, hearth, sessionId } = await startWaiting(
    { files: { a: "old\n" } },
    { calls: [edit("a", "new")] },
    "Done.",
  );
  const first = await nextApproval(hearth);
  h.write({ a: "an old one\n" });
  await allow(hearth, first);
  const second = await nextApproval(hearth);
  await h.killDaemon();
  await allow(hearth, second);
  await untilIdle(hearth, sessionId);
  expect(h.read("a")).toBe("an new one\n");
});

test("a step after a denied one is not put down to the user", async () => {
  const batch = call("batch", { calls: [bash("touch a"), bash("touch b")] });
  const { hearth, model, sessionId } = await startWaiting({}, batch, "Done.");
  await hearth.call("approval/answer", { approvalId: (await nextApproval(hearth)).approvalId, decision: "deny" });
  await untilIdle(hearth, sessionId);
  expect(model.lastRequest.results[0].text).toMatch(/touch a.*\nDenied by the user.*\n.*touch b.*\nNot run, because/);
});

test("a reading op whose output is too long for a batch is cut, and not run again", async () => {
  const ops = { noisy: { command: "echo ran >> runs; seq 100000", level: "read" } };
  const { h } = await startSession({ config: { ops } });
  const results = await h.run(Array(4).fill({ tool: "noisy", input: {} }));
  expect(h.read("runs")).toBe("ran\n".repeat(4));
  expect(results.map(({ text }) => text).join("").length).toBeLessThan(101_000);
});

test.each([
  ["plan mode", { settings: { mode: "plan" } }],
  ["HEARTH_READ_ONLY", { env: { HEARTH_READ_ONLY: "1" } }],
])("under %s no formatter runs for a write", async (name, options) => {
  const config = { formatters: { marking: { glob: "a", command: "touch formatted; cat" } } };
  const { h, model, session } = await startSession({ files: { a: "old\n" }, config, ...options });
  model.script({ calls: [edit("a", "new"), { tool: "format", input: { path: "a" } }] }, "Done.");
  await session.send("go");
  const refusal = { ok: false, text: expect.stringMatching(new RegExp(name, "i")) };
  expect(model.lastRequest.results).toMatchObject([refusal, refusal]);
  expect(h.exists("formatted")).toBe(false);
});

test("a write does not make the working folder again once it is deleted", async () => {
  const { h, model, session } = await startSession({ settings: YOLO });
  model.script(() => {
    rmSync(h.project, { recursive: true });
    return call("write_file", { path: "a", content: "x" });
  }, "Done.");
  await session.send("go");
  expect(model.lastRequest.results).toMatchObject([{ ok: false, text: expect.stringContaining("no longer exists") }]);
  expect(h.exists(".")).toBe(false);
});
