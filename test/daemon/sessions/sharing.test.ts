import { expect, test } from "vitest";
import { call, deferred, ofType, startHearth, startSession, until, untilIdle } from "../../support/index.ts";

test("a client that joins in mid-reply gets the log, the text in flight, and the rest", async () => {
  const { h, model, session, sessionId } = await startSession();
  const rest = deferred();
  model.script({ text: ["One, ", "two, ", "three."], hangAfter: 2, resume: rest.promise });
  let first = "";
  const turn = session.send("count", { onDelta: ({ text }) => (first += text) });
  await until(() => first === "One, two, ");

  const seen = { seqs: [], text: "" };
  const late = await h.connect({ name: "late" });
  await late.watch(sessionId, {
    after: 2,
    onEvent: ({ seq }) => seen.seqs.push(seq),
    onDelta: ({ text }) => (seen.text += text),
  });
  expect(seen.text).toBe("One, two, ");
  rest.resolve();
  await turn;
  const seqs = (await h.events(sessionId)).map(({ seq }) => seq).slice(2);
  await expect.poll(() => seen, { timeout: 15_000 }).toEqual({ seqs, text: "One, two, three." });
});

test("a prompt during a turn is queued or steers it, and each event names its client", async () => {
  const { h, model, session, sessionId } = await startSession({ client: { name: "first" } });
  const hold = deferred();
  model.script({ ...call("list_dir"), hold: hold.promise }, "Steered.", "Queued answer.");
  const turn = session.send("start");
  await model.request(0);
  const other = await (await h.connect({ name: "second" })).openSession(sessionId);
  const queued = other.send("afterwards");
  const steered = other.send("also this", { delivery: "steer" });
  await until(async () => (await session.info()).queued === 2);
  hold.resolve();

  expect(await steered).toMatchObject({ turnId: (await turn).turnId, text: "Steered." });
  expect((await queued).text).toBe("Queued answer.");
  expect(model.requests[1].userTexts).toEqual(["start", "also this"]);
  const said = ofType(await h.events(sessionId), "user.message").map(({ by, text }) => `${by}: ${text}`);
  expect(said).toEqual(["first: start", "second: also this", "second: afterwards"]);
});

test("steering that arrives during the last reply is still read, and survives a cancel", async () => {
  const { hearth, model, session, sessionId } = await startSession();
  const hold = deferred();
  model.script({ text: "Finished.", hold: hold.promise }, { hangAfter: 0 }, "Own turn.");
  const turn = session.send("start");
  await model.request(0);
  await hearth.call("session/prompt", { sessionId, text: "wait", delivery: "steer" });
  hold.resolve();
  expect((await model.request(1)).lastText).toBe("wait");

  const unread = session.send("never read", { delivery: "steer" });
  await until(async () => (await session.info()).queued === 1);
  await session.cancel();
  expect((await turn).status).toBe("cancelled");
  expect(await unread).toMatchObject({ status: "completed", text: "Own turn." });
});

test("cancelling a queued prompt leaves the running turn alone", async () => {
  const { model, session } = await startSession();
  const hold = deferred();
  model.script({ text: "Whole.", hold: hold.promise });
  const running = session.send("one");
  await model.request(0);
  const cancelling = new AbortController();
  const queued = session.send("two", { signal: cancelling.signal });
  await until(async () => (await session.info()).queued === 1);
  cancelling.abort();
  expect((await queued).status).toBe("cancelled");
  hold.resolve();
  expect((await running).status).toBe("completed");
  expect(model.requests).toHaveLength(1);
});

test("a prompt sent twice with one id runs once", async () => {
  const { h, model, session } = await startSession();
  model.script("Once.");
  const first = await session.send("go", { id: "job-1" });
  await h.killDaemon();
  expect(await session.send("go", { id: "job-1" })).toEqual(first);
  expect(model.requests).toHaveLength(1);
});

test("run -d returns at once, waits at the approval, and attach follows it to the end", async () => {
  const h = await startHearth();
  h.model.script({ text: "Writing.", ...call("write_file", { path: "a.txt", content: "a" }) }, "Written.");
  const sessionId = (await h.cli(["run", "-d", "write it"])).stdout.trim();
  const attached = h.spawnCli(["attach"]);
  const [, approvalId] = await until(() => /hearth approve (\w+)/.exec(attached.output.stderr));
  expect((await h.cli(["sessions"])).stdout).toMatch(new RegExp(`${sessionId.slice(0, 8)} +waiting .* write it`));
  await h.killDaemon();
  await h.cli(["approve", approvalId]);
  expect(await attached.finished).toMatchObject({ code: 0, stdout: "Writing.\nWritten.\n" });
  expect(h.read("a.txt")).toBe("a");
});

test("an event loop goes on across a restart with no gap or repeat", async () => {
  const { h, model, session, sessionId } = await startSession();
  model.respond(() => "Yes.");
  const seen = [];
  const reading = (async () => {
    for await (const event of session.events()) {
      seen.push(event);
      if (ofType(seen, "turn.ended").length === 2) break;
    }
  })();
  await session.send("one");
  await h.killDaemon();
  const other = await h.connect();
  await other.call("session/prompt", { sessionId, text: "two" });
  await untilIdle(other, sessionId);
  await reading;
  expect(seen).toEqual(await h.events(sessionId));
});
