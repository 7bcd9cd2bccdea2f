import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startDaemonWithClock } from "../../support/clock.ts";
import { API_KEY, call, nextApproval, ofType, startHearth, until, YOLO } from "../../support/index.ts";
import { startGoals, write } from "./goal-rig.ts";

const HOUR = 3_600_000;
const limited = (seconds, more = {}) => ({
  error: { status: 429, headers: { "retry-after": String(seconds) }, ...more },
});
const hang = { text: "Thinking", hangAfter: 1 };
const infoOf = async (h, sessionId) => (await h.connect({ reconnect: false })).call("session/get", { sessionId });

test("a goal goes on after kills in a command, a request and its check, in its mode and with its rules", async () => {
  const { h, model, begin, next, restart, events } = await startGoals({ settings: {} });
  const slow = call("bash", { command: "echo ran >> runs; sleep 600" });
  model.script(slow, hang, call("bash", { command: "rm app.txt" }), write("fixed"), "Done.");
  const command = "[ -e checked ] || { touch checked; sleep 600; }; sh check.sh";

  await begin({ command }, { settings: { ...YOLO, permissions: { deny: ["bash(rm)"] } } });
  await until(() => h.exists("runs"));
  await restart();
  expect((await model.request(1)).lastResults[0].text).toContain("Outcome unknown");
  await restart();
  await until(() => h.exists("checked"));
  await restart();

  expect(await next("turn.ended")).toMatchObject({ status: "completed", receipt: { lastCheck: { attempt: 1 } } });
  expect([h.read("runs"), model.requests.length]).toEqual(["ran\n", 5]);
  expect(model.requests[3].lastResults[0]).toMatchObject({ ok: false, text: expect.stringContaining("bash(rm)") });
  expect(await events("turn.started")).toHaveLength(1);
});

test("a check that brings the daemon down is not run for ever", async () => {
  const { h, model, begin, next } = await startGoals();
  model.script("Done.");
  await begin({ command: 'kill -9 "$(cat "$HEARTH_HOME/daemon.pid")"' });

  const { reason } = await until(() => next("turn.paused"), 50_000);

  expect(reason).toContain("stopped 5 times at the same step");
  expect(await h.daemonPid()).toBeDefined();
});

test("a goal's question waits through a restart", async () => {
  const { h, model, begin, next, restart, hearth } = await startGoals({ settings: {} });
  model.script(write("fixed"), "Done.");
  await begin({}, { unattended: "wait" });
  const { approvalId } = await nextApproval(hearth);
  await restart();

  await (await h.connect()).call("approval/answer", { approvalId, decision: "allow" });

  expect((await next("turn.ended")).status).toBe("completed");
});

test.each([
  ["its address came from a variable", () => ({ apiKey: API_KEY }), "came from ANTHROPIC_BASE_URL"],
  ["no key is saved", (url) => ({ baseURL: url }), "key"],
])("a goal pauses if %s, and goes on when a client lends its environment", async (_, saved, lack) => {
  const { h, model, begin, next, restart, sessionId, events } = await startGoals({ isSaved: false });
  h.writeConfig(saved(model.url));
  model.script(hang);
  model.respond((request) => {
    if (request.apiKey !== API_KEY) return { error: { status: 401 } };
    return request.lastResults.length > 0 ? "Done." : write("fixed");
  });
  await begin();
  await model.request(0);
  await restart();

  const { reason } = await next("turn.paused");
  expect(reason).toContain(lack);
  expect(reason).toContain(`hearth unpause ${sessionId.slice(0, 8)}`);
  await restart();
  expect((await infoOf(h, sessionId)).rest).toEqual({ reason, needsClient: true });

  expect(await (await h.connect()).call("work/unpause", {})).toEqual({ resumed: [sessionId], stillPaused: [] });
  expect((await next("turn.ended")).status).toBe("completed");
  expect(await events("turn.paused")).toHaveLength(1);
});

test("no secret is stored, and a check that fails for want of one pauses the goal and spends no try", async () => {
  const env = { DATABASE_URL: "postgres://me:hunter2@db", VIRTUAL_ENV: "/opt/venv" };
  const files = { "db.sh": '[ -n "$DATABASE_URL" ] && [ -n "$VIRTUAL_ENV" ] || { echo cannot connect; exit 1; }\n' };
  const { h, model, begin, next, restart, sessionId, events } = await startGoals({ env, files });
  model.script("Done.", hang, call("bash", { command: "echo fixed > app.txt; echo $VIRTUAL_ENV" }), "Done.");
  await begin({ command: "sh db.sh && sh check.sh" });
  await model.request(1);
  await restart();

  expect((await next("turn.paused")).reason).toContain("without DATABASE_URL");
  expect(model.lastRequest.lastResults[0].text).toContain("/opt/venv");
  const stored = readdirSync(h.home).filter((name) => name.startsWith("hearth.db"));
  expect(stored.map((name) => readFileSync(join(h.home, name), "latin1")).join()).not.toMatch(/hunter2|sk-ant/);

  await (await h.connect()).call("session/resume", { sessionId });
  expect((await next("turn.ended")).status).toBe("completed");
  expect((await events("goal.checked")).map(({ ok }) => ok)).toEqual([false, true]);
});

test("a sleeping goal shows until when, holds up no upgrade, sleeps on after it, and can be cancelled", async () => {
  const { h, model, begin, next, hearth, sessionId, events } = await startGoals();
  model.script(limited(3600));
  await begin();
  const { until: wakesAt, at } = await next("turn.sleeping");
  expect(Math.round((wakesAt - at) / 60_000)).toBe(60);

  const pid = await h.daemonPid();
  expect(await hearth.call("daemon/stop", { when: "idle" })).toMatchObject({ stopping: true });
  await until(async () => (await h.daemonPid()) !== pid);

  expect(await infoOf(h, sessionId)).toMatchObject({ state: "running", rest: { until: wakesAt } });
  await (await h.connect()).call("session/cancel", { sessionId });
  expect(await next("turn.ended")).toMatchObject({ status: "cancelled", receipt: { isMet: false } });
  expect([model.requests.length, (await events("turn.sleeping")).length]).toEqual([1, 1]);
  expect((await infoOf(h, sessionId)).rest).toBeUndefined();
});

test("a detached turn outlasts an outage, and its sub-agent a quota across a suspend; an attended turn does not", async () => {
  const h = await startHearth({ config: { maxRetries: 0 } });
  const clock = await startDaemonWithClock(h);
  const hearth = await h.connect();
  const { id: sessionId } = await hearth.createSession({ cwd: h.project });
  const ends = async () => ofType(await h.events(sessionId), "turn.ended").map(({ status }) => status);
  const spawn = call("spawn_agents", { tasks: [{ agent: "reader", prompt: "Look." }] });
  const quota = limited(5 * 3600, { status: 402 });
  h.model.script(quota, { text: "Cut", resetAfter: 1 }, spawn, quota, "Seen.", "Done.");

  await hearth.call("session/prompt", { sessionId, text: "Attended." });
  await hearth.call("session/prompt", { sessionId, text: "Detached.", detached: true });
  await until(async () => (await hearth.call("session/get", { sessionId })).rest?.until > clock.now() + HOUR);
  expect((await hearth.call("daemon/status", {})).runningTurns).toBe(0);
  clock.advance(6 * HOUR);

  await until(async () => (await ends()).length === 2);
  expect(await ends()).toEqual(["failed", "completed"]);
});

test("a detached turn that sleeps at `daemon stop` is paused, and sleeps on once it has an environment", async () => {
  const { h, model, hearth, sessionId, next, restart } = await startGoals();
  model.script(limited(3600));
  await hearth.call("session/prompt", { sessionId, text: "Go.", detached: true });
  const { until: wakesAt } = await next("turn.sleeping");
  await restart("SIGTERM");

  await next("turn.paused");
  await (await h.connect()).call("work/unpause", { sessionId });
  expect([(await next("turn.sleeping", 1)).until, model.requests.length]).toEqual([wakesAt, 1]);
});

test("`work/pause` holds a goal after its running command, across a restart, and no other turn", async () => {
  const { h, model, begin, next, hearth, restart } = await startGoals();
  model.script(call("bash", { command: "touch began; until [ -e go ]; do sleep 0.05; done; echo fixed > app.txt" }));
  await begin();
  await until(() => h.exists("began"));
  await hearth.call("work/pause", {});
  h.write({ go: "" });
  expect(await next("turn.paused")).toMatchObject({ needsClient: false });
  await restart("SIGTERM");

  model.script("Hello.", "Done.");
  expect((await h.cli(["run", "Hi."])).stdout).toContain("Hello.");
  await (await h.connect()).call("work/unpause", {});

  expect((await next("turn.ended")).status).toBe("completed");
  expect(model.lastRequest.lastResults[0].ok).toBe(true);
});

test("after a restart, a queued goal passes a prompt that waits for a client", async () => {
  const { h, model, begin, next, restart, hearth, sessionId } = await startGoals();
  model.script(hang, write("fixed"), "Done.");
  await hearth.call("session/prompt", { sessionId, text: "First." });
  await model.request(0);
  await hearth.call("session/prompt", { sessionId, text: "Second." });
  const { turnId } = await begin();

  await restart();

  expect(await next("turn.ended", 1)).toMatchObject({ turnId, receipt: { isMet: true } });
  expect((await infoOf(h, sessionId)).queued).toBe(1);
});
