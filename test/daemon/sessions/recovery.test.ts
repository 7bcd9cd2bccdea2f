import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { call, isAlive, nextApproval, ofType, startSession, until, untilIdle, YOLO } from "../../support/index.ts";

const bash = (command) => call("bash", { command });
const endings = async (h, sessionId) => ofType(await h.events(sessionId), "turn.ended").map(({ status }) => status);
const pidIn = (h, file) => until(() => Number(h.read(file)));

test("after a kill, a running turn is interrupted and its processes are ended, but no stranger with their pid", async () => {
  const { h, model, hearth, sessionId } = await startSession({ settings: YOLO });
  const other = await hearth.createSession({ cwd: h.project, settings: YOLO });
  const children = [
    "sleep 60 & echo $! > child",
    "env -i sleep 60 & echo $! > unmarked",
    "(trap '' TERM; exec sleep 60) & echo $! > stubborn",
  ];
  model.script(bash(`${children.join("; ")}; echo $$ > shell; wait`), bash("echo $$ > reused; exec sleep 60"));
  await hearth.call("session/prompt", { sessionId, text: "go" });
  const leftovers = await Promise.all(["child", "unmarked", "stubborn", "shell"].map((file) => pidIn(h, file)));
  await hearth.call("session/prompt", { sessionId: other.id, text: "go" });
  const reused = await pidIn(h, "reused");
  const database = new Sqlite(join(h.home, "hearth.db"));
  await until(() => database.prepare("SELECT 1 FROM processes WHERE json ->> '$.leader.pid' = ?").get(reused));
  await h.killDaemon();
  expect(leftovers.filter(isAlive)).toEqual(leftovers);

  // No test can make the system reuse a pid, so the record of a command that has ended is given a stranger's.
  process.kill(reused, "SIGKILL");
  // It starts over a second later, since macOS tells start times in whole seconds.
  const starter = h.spawn("bash", ["-c", "sleep 1.1; set -m; sleep 60 & echo $! > stranger; wait"]);
  const stranger = await pidIn(h, "stranger");
  database
    .prepare("UPDATE processes SET json = json_set(json, '$.leader.pid', CAST(? AS INT)) WHERE session_id = ?")
    .run(stranger, other.id);
  database.close();

  expect(await endings(h, sessionId)).toEqual(["interrupted"]);
  expect(await endings(h, other.id)).toEqual(["interrupted"]);
  expect(leftovers.filter(isAlive)).toEqual([]);
  expect(isAlive(stranger)).toBe(true);
  expect(model.requests).toHaveLength(2);
  process.kill(stranger);
  await starter.finished;
});

test("queued prompts are held through kills, then go on in order with the environment of who resumes", async () => {
  const { h, model, hearth, sessionId } = await startSession({ settings: YOLO, env: { WHO: "sender" } });
  model.script({ text: "Never finished.", hangAfter: 0 });
  for (const text of ["one", "two", "three"]) await hearth.call("session/prompt", { sessionId, text });
  await model.request(0);
  for (let kills = 0; kills < 2; kills++) {
    await h.killDaemon();
    expect(await hearth.call("session/get", { sessionId })).toMatchObject({ state: "idle", queued: 2 });
  }

  const keyless = await h.connect({ env: { ANTHROPIC_API_KEY: undefined } });
  await expect(keyless.call("session/resume", { sessionId })).rejects.toThrow("hearth login");
  model.script(bash("echo two $WHO >> who"), "Done.", bash("echo three $WHO >> who"), "Done.");
  const resumer = await h.connect({ env: { WHO: "resumer", ANTHROPIC_API_KEY: "sk-ant-dummy-resumer" } });
  await resumer.call("session/resume", { sessionId });
  await untilIdle(resumer, sessionId);
  expect(h.read("who")).toBe("two resumer\nthree resumer\n");
  expect(model.lastRequest.apiKey).toBe("sk-ant-dummy-resumer");
  expect(model.lastRequest.userTexts.filter((text) => !text.startsWith("<"))).toEqual(["one", "two", "three"]);
  expect(await endings(h, sessionId)).toEqual(["interrupted", "completed", "completed"]);
});

test.each(["SIGKILL", "SIGTERM"] as const)(
  "a waiting turn waits on after %s, and its queue behind it",
  async (signal) => {
    const { h, model, hearth, sessionId } = await startSession();
    model.script(bash("echo ran >> runs"), "Done.", "Done again.");
    for (const text of ["one", "two"]) await hearth.call("session/prompt", { sessionId, text, unattended: "wait" });
    const approval = await nextApproval(hearth);
    const before = await h.events(sessionId);
    await h.killDaemon(signal);
    expect(await h.events(sessionId)).toEqual(before);

    // A client with no key must not lend its environment to the queue, which would then fail.
    const keyless = await h.connect({ env: { ANTHROPIC_API_KEY: undefined } });
    await expect(keyless.call("session/resume", { sessionId })).rejects.toThrow("hearth login");
    expect(await hearth.call("session/get", { sessionId })).toMatchObject({ state: "waiting", queued: 1 });
    await hearth.call("approval/answer", { approvalId: approval.approvalId, decision: "allow" });
    await untilIdle(hearth, sessionId);
    expect(h.read("runs")).toBe("ran\n");
    expect(await endings(h, sessionId)).toEqual(["completed", "completed"]);
  },
);

test("a write that a kill cut short is taken back, except where the user has since typed", async () => {
  const files = { "a.txt": "old a\n", "b.txt": "old b\n", "c.txt": "old c\n" };
  const { h, model, session, sessionId } = await startSession({ files, settings: YOLO });
  const edit = (path) => ({ tool: "edit_file", input: { path, old_string: "old", new_string: "new" } });
  model.script({ calls: Object.keys(files).map(edit) }, "Done.");
  await session.send("go");
  await h.killDaemon();
  // The journal as it stands when a kill comes after two files of three.
  const database = new Sqlite(join(h.home, "hearth.db"));
  database.exec("UPDATE changes SET change_set = 1; DELETE FROM change_sets WHERE id > 1");
  database.exec("UPDATE change_sets SET state = 'open'").close();
  h.write({ "b.txt": "typed by hand\n", "c.txt": "old c\n" });

  const notice = ofType(await h.events(sessionId), "notice").at(-1);
  expect(notice.text).toMatch(/could not be put back: \S+b\.txt \(something else has changed it since\)$/);
  expect(Object.keys(files).map((path) => h.read(path))).toEqual(["old a\n", "typed by hand\n", "old c\n"]);
});
