import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import { deferred, hasTmux, ofType, startHearth, startSession } from "../../support/index.ts";

const limited = (seconds) => ({
  error: { status: 429, message: "Slow down", headers: { "retry-after": `${seconds}` } },
});

test("a 429 is retried when the server says, and a spent quota is not", async () => {
  const { h, model, session } = await startSession();
  model.script(limited(0.2), {
    error: { status: 429, details: { details: { error_code: "enforced_spend_limit_reached" } } },
  });
  expect(await session.send("hi")).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("plan and limits"),
  });
  model.script(limited(3600));
  expect(await session.send("hi")).toMatchObject({ status: "failed", reason: expect.stringContaining("60 minutes") });

  expect(ofType(await h.events(session.id), "request.retrying")).toMatchObject([{ attempt: 1, delayMs: 200 }]);
  expect(model.requests).toHaveLength(3);
});

test("waits grow, with jitter, and the SDK adds no retries to maxRetries", async () => {
  const { h, model, session } = await startSession({ settings: { maxRetries: 2 } });
  model.respond(() => ({ error: { status: 500 } }));
  expect(await session.send("hi")).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("Nothing is lost"),
  });

  const shares = ofType(await h.events(session.id), "request.retrying").map(
    ({ delayMs }, index) => delayMs / (500 * 2 ** index),
  );
  expect(shares.map((share) => share >= 0.5 && share <= 1)).toEqual([true, true]);
  expect(shares).not.toEqual([1, 1]);
  expect(model.requests).toHaveLength(3);
});

test("an error inside a 200 is retried by its type, whatever its words", async () => {
  const { h, model, session } = await startSession();
  model.script({ text: "Half", streamError: { type: "overloaded_error", message: "invalid key" } }, "Whole.");
  expect(await session.send("hi")).toMatchObject({ status: "completed", text: "Whole." });
  expect(ofType(await h.events(session.id), "assistant.withdrawn")).toMatchObject([{ text: "Half" }]);

  model.script({ text: "Half", streamError: { type: "permission_error", message: "Overloaded, try again" } });
  expect(await session.send("hi")).toMatchObject({ status: "failed" });
  expect(model.requests).toHaveLength(3);
});

test.each([
  ["after two deltas", { streamIdleSeconds: 0.3 }, { text: ["One ", "two ", "three"], hangAfter: 2 }, ["One two "]],
  ["before the headers", { firstByteSeconds: 0.5 }, { hold: deferred().promise }, []],
])("silence %s ends the request, which is retried in the open", async (_when, settings, silent, withdrawn) => {
  const { h, model, session } = await startSession({ settings });
  model.script(silent);
  model.respond(() => "Whole.");
  expect(await session.send("hi")).toMatchObject({ status: "completed", text: "Whole." });
  await model.requests[0].closed;

  const events = await h.events(session.id);
  expect(ofType(events, "request.retrying")[0].reason).toContain("silent");
  expect(ofType(events, "assistant.withdrawn").map(({ text }) => text)).toEqual(withdrawn);
  expect(model.lastRequest.body.messages).toEqual(model.requests[0].body.messages);
});

test("each limit applies only to its own wait", async () => {
  const h = await startHearth();
  const limit = await startDaemonWithHeldTimer(h, 700);
  const session = await (await h.connect()).createSession({ cwd: h.project, settings: { maxRetries: 0 } });
  // The limit can pass only during the wait that it must not apply to.
  const outlastLimit = () => {
    limit.release();
    return sleep(1000).then(limit.hold);
  };
  h.model.script(() => ({ text: "Late.", hold: outlastLimit() }));
  expect(await session.send("hi", { settings: { streamIdleSeconds: 0.7 } })).toMatchObject({ text: "Late." });
  const begun = deferred();
  h.model.script({ text: ["Slow", "."], hangAfter: 1, resume: begun.promise.then(outlastLimit) });
  const slow = await session.send("hi", { settings: { firstByteSeconds: 0.7 }, onDelta: begun.resolve });
  expect(slow).toMatchObject({ text: "Slow." });
});

test.skipIf(!hasTmux)("a terminal counts down to the retry, and Ctrl-C cancels the wait", async () => {
  const h = await startHearth();
  h.model.script(limited(500));
  const terminal = h.terminal(["a question"]);
  const [first] = /Retrying in \d+s/.exec(await terminal.waitFor(/Retrying in \d+s/));
  const screen = await terminal.waitFor(new RegExp(`(?!${first})Retrying in \\d+s`));
  expect(screen.match(/Retrying in/g)).toHaveLength(1);
  expect(screen).toContain("Slow down. Retry 1 in 8m 20s.");

  terminal.press("C-c");
  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.screen()).not.toContain("Retrying in");
  expect(h.model.requests).toHaveLength(1);
});

test("a local server that is not running is soon given up, with what to do", async () => {
  const h = await startHearth();
  // The near end of a connection refuses others, and no server of another test can be given its port.
  const holder = connect({ host: "127.0.0.1", port: Number(new URL(h.model.url).port) }).on("error", () => {});
  onTestFinished(() => void holder.destroy());
  await once(holder, "connect");
  h.writeConfig({ providers: { ollama: { baseURL: `http://127.0.0.1:${holder.localPort}/v1`, model: "m" } } });
  const { code, stderr } = await h.cli(["--provider", "ollama", "hi"]);
  expect([code, stderr.match(/Retry \d/g).length]).toEqual([1, 3]);
  expect(stderr).toContain("ollama serve");
});
