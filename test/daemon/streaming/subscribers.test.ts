import { expect, test } from "vitest";
import { ERRORS } from "../../../protocol/errors.ts";
import { call, deferred, startSession, until } from "../../support/index.ts";
import { RawClient } from "../../support/raw-client.ts";

const IS_LONG = process.env.HEARTH_TEST_LONG === "1";
const KIB = 1024;

async function subscribe(h, sessionId, { after = 0, framing = "lines" } = {}) {
  const client = await RawClient.open(h.socket, framing);
  expect(await client.call("session/subscribe", { sessionId, after })).toHaveProperty("result");
  return client;
}

/** Pieces that all differ, so that one lost or repeated shows. */
function pieces(count, size) {
  return Array.from({ length: count }, (_, index) => `${index} é`.padEnd(size, "."));
}

const textOf = (deltas) => deltas.map(({ kind, text }) => (kind === "text" ? text : "")).join("");

test("of 50 subscribers one stalls: 49 get identical events, and so does it once it reads again", async () => {
  const { h, model, session, sessionId } = await startSession({ files: { "a.txt": "a\n" } });
  const framings = Array.from({ length: 50 }, (_, index) => (index % 2 ? "headers" : "lines"));
  const [stalled, ...readers] = await Promise.all(framings.map((framing) => subscribe(h, sessionId, { framing })));
  stalled.socket.pause();

  const turns = IS_LONG ? 40 : 8;
  const text = pieces(20, IS_LONG ? KIB : 4 * KIB);
  for (let turn = 0; turn < turns; turn++) {
    model.script(call("read_file", { path: "a.txt" }), { text });
    expect(await session.send(`turn ${turn}`)).toMatchObject({ status: "completed" });
  }
  const log = await h.events(sessionId);
  await until(() => readers.every(({ events }) => events.length >= log.length));
  for (const { events } of readers) expect(events).toEqual(log);
  expect(stalled.events.length).toBeLessThan(log.length);

  stalled.socket.resume();
  await until(() => stalled.events.length >= log.length);
  expect(stalled.events).toEqual(log);
  expect(textOf(stalled.deltas).length, "deltas were dropped, not queued").toBeLessThan(turns * text.join("").length);
}, 180_000);

test("a subscriber that stops reading a flood is cut off and told why, and catches up by seq", async () => {
  const { h, model, hearth, sessionId } = await startSession();
  const [stalled, reader] = await Promise.all([subscribe(h, sessionId), subscribe(h, sessionId)]);
  stalled.socket.pause();

  // It misses the text twice, as deltas and as an event, so 10 MiB takes it past `queueBytes`.
  const text = pieces((IS_LONG ? 50 : 10) * 16, 64 * KIB);
  const flood = deferred();
  model.script({ text, hold: flood.promise });
  const suspended = h.spawnCli(["run", "--session", sessionId, "flood"]);
  await model.request(0);
  suspended.child.kill("SIGSTOP");
  flood.resolve();
  await until(() => reader.events.at(-1).type === "turn.ended", 120_000);
  expect(reader.events.at(-1).status).toBe("completed");
  await until(async () => (await hearth.call("daemon/status", {})).connections === 2);
  expect(text.join("").startsWith(textOf(reader.deltas)), "the reader's deltas have no gap").toBe(true);

  stalled.socket.resume();
  expect((await stalled.closed).at(-1)).toMatchObject({ id: null, error: { code: ERRORS.LimitExceeded.code } });
  expect(textOf(stalled.deltas).length).toBeLessThan(2048 * KIB);
  const again = await subscribe(h, sessionId, { after: stalled.events.at(-1).seq });
  const caughtUp = [...stalled.events, ...again.events];
  expect(caughtUp.map(({ seq }) => seq)).toEqual(reader.events.map((_, index) => index + 1));
  expect(JSON.stringify(caughtUp) === JSON.stringify(reader.events), "it has the reader's events").toBe(true);

  suspended.child.kill("SIGCONT");
  const { code, stdout, stderr } = await suspended.finished;
  expect(code, stderr).toBe(0);
  expect(stdout === `${text.join("")}\n`, "the CLI reconnects by itself and prints the text once").toBe(true);
}, 180_000);

test("a subscriber that is behind still hears why nothing more will come", async () => {
  const { h, model, hearth, session, sessionId } = await startSession();
  const stalled = await subscribe(h, sessionId);
  stalled.socket.pause();
  model.script({ text: pieces(32, 64 * KIB) });
  await session.send("go");

  await hearth.call("session/delete", { sessionId });
  stalled.socket.resume();

  expect((await until(() => stalled.deltas.find(({ kind }) => kind === "fault"))).text).toContain("deleted");
});
