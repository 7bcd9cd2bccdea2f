import { expect, test } from "vitest";
import { call, ofType, startSession, YOLO } from "../../support/index.ts";

const body = (name) => `${name} holds these words, and a few more to fill the line\n`.repeat(150);
const NAMES = Array.from({ length: 14 }, (_, index) => `f${index}`);
const FILES = Object.fromEntries(NAMES.map((name) => [name, body(name)]));
const read = (path) => ({ thinking: `On to ${path}.`, ...call("read_file", { path }) });
const isStub = ({ text }) => text.startsWith("[Old result left out");
const openFirstStub = (request) => call("recall", { query: /"(.+)"/.exec(request.results.find(isStub).text)[1] });

test("old results give way in bulk, the open failure stays, and a stub opens in a fork after a restart", async () => {
  const { h, model, hearth, session } = await startSession({ files: FILES, settings: YOLO });
  model.script(call("bash", { command: "seq 1000 1400; echo the fault; exit 1" }), ...NAMES.map(read), "Done.");
  expect(await session.send("Read them all.")).toMatchObject({ status: "completed" });

  const events = await h.events(session.id);
  const prunings = ofType(events, "history.pruned");
  expect(prunings).toHaveLength(1);
  expect(ofType(events, "history.repaired")).toEqual([]);
  expect(ofType(events, "request.served").find(({ seq }) => seq > prunings[0].seq).miss).toBe("pruned");
  const { results } = model.lastRequest;
  expect(results[0].text).toContain("the fault");
  expect(results.filter(isStub).map(({ id }) => id)).toEqual(prunings[0].callIds);
  expect(results.slice(-4).some(isStub)).toBe(false);

  const { sessionId } = await hearth.call("session/fork", { sessionId: session.id });
  await h.killDaemon();
  model.script(openFirstStub, "Seen.");
  expect(await h.cli(["run", "-s", sessionId, "Look again."])).toMatchObject({ code: 0 });
  expect(model.lastRequest.lastResults[0].text).toContain("f0 holds these words");
});

test("a file that is read again is unchanged only while a whole copy is in the request", async () => {
  const { h, model, hearth, session } = await startSession({ files: FILES });
  const copies = (request) => request.results.filter(({ text }) => text.includes("f0 holds")).length;
  model.script(read("f0"), read("f0"), "Done.");
  await session.send("Read it twice.");
  const before = model.lastRequest.results;
  expect(before[1].text).toMatch(/^\[Unchanged/);

  model.script(...NAMES.slice(1).map(read), read("f0"), "Done.");
  await session.send("Read on.");
  expect(model.lastRequest.results.slice(0, 2).every(isStub)).toBe(true);
  expect(copies(model.lastRequest)).toBe(1);

  await hearth.call("session/undo", { sessionId: session.id, what: "conversation" });
  h.write({ f0: `${body("f0")}more\n` });
  model.script(read("f0"), "Done.", "Notes.", read("f0"), "Done.");
  await session.send("Once more.");
  expect(model.lastRequest.results.slice(0, 2)).toEqual(before);
  expect(copies(model.lastRequest)).toBe(2);

  await session.compact();
  await session.send("And again.");
  expect(copies(model.lastRequest)).toBe(1);
});

test("stubs put off a summary", async () => {
  const files = { ...FILES, small: "x\n" };
  const { h, model, session } = await startSession({ files });
  model.script({ calls: NAMES.slice(0, 4).map((path) => ({ tool: "read_file", input: { path } })) }, "One.");
  await session.send("Read.");
  model.script(read("small"), call("list_dir"), "Two.", "Three.");
  await session.send("Go on.");
  expect(model.lastRequest.results.some(isStub)).toBe(false);
  await session.send("More.", { settings: { contextWindow: 20_000, compactAt: 0.5 } });
  expect(model.lastRequest.results.filter(isStub)).toHaveLength(4);
  expect(ofType(await h.events(session.id), "history.compacting")).toEqual([]);
});

test("a short task keeps its results and its cache", async () => {
  const { model, session } = await startSession({ files: FILES });
  const looks = NAMES.map((path) => call("read_file", { path, limit: 1 }));
  model.script(...NAMES.slice(0, 4).map(read), ...looks, "Done.");
  expect(await session.send("Read.")).toMatchObject({ status: "completed" });
  expect(model.lastRequest.results.some(isStub)).toBe(false);
});
