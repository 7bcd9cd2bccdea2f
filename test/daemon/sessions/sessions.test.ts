import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { call, ofType, startSession, YOLO } from "../../support/index.ts";

test("sessions are titled, paged newest first, and filtered by folder", async () => {
  const { h, hearth, model, session } = await startSession({ files: { "sub/x": "" } });
  model.respond(() => "Yes.");
  for (const name of ["a", "b", "c"])
    await (await hearth.createSession({ cwd: h.path("sub") })).send(`task\n  ${name}`);
  await session.send("in the root");
  const titles = ({ sessions }) => sessions.map(({ title }) => title);
  const page = await hearth.call("session/list", { limit: 3 });
  expect(titles(page)).toEqual(["in the root", "task c", "task b"]);
  const rest = await hearth.call("session/list", { limit: 3, cursor: page.nextCursor });
  expect([titles(rest), rest.nextCursor]).toEqual([["task a"], undefined]);
  expect(titles(await hearth.call("session/list", { cwd: h.project }))).toEqual(["in the root"]);
});

test("search finds prompts, replies, results and titles, and takes any query as text", async () => {
  const { h, hearth, model, session, sessionId } = await startSession({ files: { "a.txt": "a zebra lives here" } });
  await hearth.createSession({ cwd: h.project });
  model.script(call("read_file", { path: "a.txt" }), "The café is NEAR-by.");
  await session.send("where is parseDate?");
  await h.cli(["session", "rename", sessionId.slice(0, 6), "Holiday", "plans"]);
  const found = async (query) => (await hearth.call("session/list", { query })).sessions;
  for (const query of ["parsedate", "zeb", "cafe", "holiday", "NEAR-by", '"café" (the)']) {
    expect(await found(query), query).toMatchObject([{ sessionId, title: "Holiday plans" }]);
  }
  expect((await found("zebra"))[0].match).toContain("a zebra lives here");
  for (const query of ["zebra OR nothing", "text:zebra", '"', "*", "'; DROP TABLE sessions; --", "a\0b"])
    expect(await found(query), query).toEqual([]);
});

test("a fork goes on from the chosen turn, with its thinking, and leaves the source alone", async () => {
  const { h, model, session, sessionId } = await startSession();
  model.script({ thinking: "Signed.", text: "First." }, "Second.", "Forked.");
  await session.send("one");
  await session.send("two");
  const source = await h.events(sessionId);
  const [, turn] = /^(\w+) +completed +one$/m.exec((await h.cli(["session", "turns", sessionId])).stdout);
  const forkId = (await h.cli(["session", "fork", sessionId, turn])).stdout.trim();
  expect((await h.cli(["-s", forkId, "other way"])).stdout).toBe("Forked.\n");
  expect(model.lastRequest.userTexts).toEqual(["one", "other way"]);
  expect(JSON.stringify(model.lastRequest.body)).toContain("Signed.");
  expect(await h.events(sessionId)).toEqual(source);
  await expect(session.fork("nope")).rejects.toThrow("The finished turns are");
});

test("a session is deleted from the list and the search, but not in a turn", async () => {
  const { h, hearth, model, session, sessionId } = await startSession();
  model.script({ hangAfter: 0 });
  const turn = session.send("findable");
  await model.request(0);
  expect(await h.cli(["session", "delete", sessionId])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("hearth cancel"),
  });
  await h.cli(["cancel", sessionId]);
  await turn;
  expect((await h.cli(["session", "delete", sessionId])).code).toBe(0);
  await hearth.createSession({ cwd: h.project });
  expect((await hearth.call("session/list", { query: "findable" })).sessions).toEqual([]);
  await expect(session.info()).rejects.toMatchObject({ kind: "NotFound" });
});

test("compacting an empty session does not give it a title", async () => {
  const { model, session } = await startSession();
  model.script("One.");
  await session.compact();
  await session.send("one");
  expect((await session.info()).title).toBe("one");
});

test("an id prefix must be unique", async () => {
  const { h, hearth } = await startSession();
  const firsts = [];
  while (new Set(firsts).size === firsts.length) firsts.push((await hearth.createSession({ cwd: h.project })).id[0]);
  await expect(hearth.openSession(firsts.at(-1))).rejects.toMatchObject({ kind: "Ambiguous" });
});

test("a new folder and new settings apply to the next turn, and the model is told", async () => {
  const { h, model, session, sessionId } = await startSession({ files: { "sub/there.txt": "" } });
  model.script({ thinking: "Kept.", text: "One." }, call("list_dir"), "Two.");
  await session.send("one");
  await h.cli(["session", "move", sessionId, "sub"]);
  await h.cli(["session", "set", sessionId, "effort", "low"]);
  expect(await h.cli(["session", "set", sessionId, "efort", "high"])).toMatchObject({
    code: 1,
    stderr: "hearth: settings: There is no setting efort. `hearth config` lists them\n",
  });
  await session.send("two");
  expect(model.lastRequest.userTexts.at(-1)).toContain(`Working folder: ${h.path("sub")}`);
  expect(model.lastRequest.results[0].text).toContain("there.txt");
  expect(model.lastRequest.body.output_config.effort).toBe("low");
});

test("in a folder that is gone it warns and goes on, without gaining the folder above", async () => {
  const { h, hearth, model } = await startSession({ files: { "sub/x": "" } });
  const session = await hearth.createSession({ cwd: h.path("sub"), settings: YOLO });
  rmSync(h.path("sub"), { recursive: true });
  model.script(
    call("write_file", { path: h.path("above.txt"), content: "" }),
    call("bash", { command: "touch ran" }),
    "Still here.",
  );
  expect((await session.send("hi")).text).toBe("Still here.");
  expect(ofType(await h.events(session.id), "notice")[0].text).toContain("is gone");
  expect([h.exists("above.txt"), h.exists("ran")]).toEqual([false, false]);
});

test("a session is found by search even if it takes the place of a deleted one", async () => {
  const { h, hearth, model, session } = await startSession();
  model.respond(() => "Noted.");
  await session.send("aardvark");
  expect((await hearth.call("session/list", { query: "aardvark" })).sessions).toHaveLength(1);
  await hearth.call("session/delete", { sessionId: session.id });
  await (await hearth.createSession({ cwd: h.project })).send("zebra");
  await h.killDaemon();
  expect((await hearth.call("session/list", { query: "zebra" })).sessions).toMatchObject([{ title: "zebra" }]);
  expect((await hearth.call("session/list", { query: "aardvark" })).sessions).toEqual([]);
});
