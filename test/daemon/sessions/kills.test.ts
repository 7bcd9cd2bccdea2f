import { readdirSync, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isAlive, ofType, startHearth, until, untilIdle } from "../../support/index.ts";

const KILLS = process.env.HEARTH_TEST_LONG ? 200 : 12;
const SEED = Number(process.env.HEARTH_TEST_SEED ?? 1);
const KILLS_PER_SESSION = 20;
const BODY = "a line that no edit touches\n".repeat(5000);

/** A kill comes `delayMs` after the `nth` event of a kind, so that a turn's brief phases get their share. */
const killPoint = fc.record({
  kind: fc.constantFrom(
    ...["prompt.queued", "assistant.message", "approval.resolved", "turn.ended"],
    ...["read_file", "edit_file", "bash"].flatMap((tool) => [`tool.started ${tool}`, `tool.finished ${tool}`]),
    ...["edit_file", "bash"].map((tool) => `approval.requested ${tool}`),
  ),
  nth: fc.integer({ min: 1, max: 2 }),
  delayMs: fc.constantFrom(0, 0, 0, 1, 2, 4, 8, 16, 32),
  delivery: fc.constantFrom("queue", "queue", "steer"),
});

/** No event marks the middle of a write, so these kills come as soon as its temporary file shows. */
const midWrite = fc.constant({ kind: "temporary file", nth: 1, delayMs: 0, delivery: "queue" });

/** A model that reads, edits, runs a command and stops. Each edit and command leaves its call's id behind. */
function worker() {
  let count = 0;
  return ({ lastResults, lastText }) => {
    const last = lastText.includes("task") ? "prompt" : lastResults.at(-1)?.id.split("_")[0];
    const kind = { prompt: "read", read: "edit", edit: "run" }[last];
    const id = `${kind}_${++count}`;
    const call = {
      read: { tool: "read_file", input: { path: "work.txt", limit: 3 } },
      edit: { tool: "edit_file", input: { path: "work.txt", old_string: "END\n", new_string: `${id}\nEND\n` } },
      run: { tool: "bash", input: { command: `echo ${id} >> runs.txt; sleep 0.02` } },
    }[kind];
    const said = { thinking: ["Next ", "step."], text: ["On ", "it."], hangAfter: 3, resume: sleep(5) };
    return { ...said, calls: call ? [{ id, ...call }] : [] };
  };
}

/** Follows the session, allows everything, and keeps a prompt queued while `onEvent` returns true. */
async function drive(hearth, told, delivery, onEvent) {
  const { sessionId } = told;
  const unlessKilled = (error) => error.kind === "Unreachable" || told.errors.push(error);
  const prompt = () => {
    const text = `task ${++told.sent}`;
    const params = { sessionId, text, delivery: told.sent % 2 ? "queue" : delivery, unattended: "wait" };
    return hearth.call("session/prompt", params).then(() => told.prompts.push(text), unlessKilled);
  };
  const allow = async ({ approvalId }) => {
    await sleep(5);
    const answer = hearth.call("approval/answer", { approvalId, decision: "allow" });
    await answer.then(() => told.answers.push(approvalId), unlessKilled);
  };
  const { seq, queued } = await hearth.call("session/get", { sessionId });
  const { approvals } = await hearth.call("approval/list", { sessionId });
  await hearth.watch(sessionId, {
    after: seq,
    onEvent: (event) => {
      told.events.push(event);
      if (event.type === "approval.requested") void allow(event);
      if (onEvent(event) && event.type === "user.message") void prompt();
    },
  });
  for (const approval of approvals) void allow(approval);
  await (queued ? hearth.call("session/resume", { sessionId }).catch(unlessKilled) : prompt());
}

/** Holds the log and the files against all that the client was told. */
function check(h, told, log) {
  expect(told.errors).toEqual([]);
  expect(h.model.refusals).toEqual([]);
  expect(log.map(({ seq }) => seq)).toEqual(log.map((_, index) => index + 1));
  expect(told.events.map(({ seq }) => log[seq - 1])).toEqual(told.events);
  expect(ofType(log, "prompt.queued").map(({ text }) => text)).toEqual(expect.arrayContaining(told.prompts));
  const allowed = ofType(log, "approval.resolved").filter(({ decision }) => decision === "allow");
  expect(allowed.map(({ approvalId }) => approvalId)).toEqual(expect.arrayContaining(told.answers));

  const work = h.read("work.txt");
  expect(work.startsWith(BODY)).toBe(true);
  expect(work.slice(BODY.length)).toMatch(/^(edit_\d+\n)*END\n$/);
  expect(readdirSync(h.project).sort()).toEqual(["runs.txt", "work.txt"]);
  const effects = (work.slice(BODY.length) + h.read("runs.txt")).match(/\w+_\d+/g) ?? [];
  expect(effects).toEqual([...new Set(effects)]);
  for (const { callId, ok, text } of ofType(log, "tool.finished")) {
    if (!ok) expect(text).toMatch(/^(Outcome unknown|Not started)/);
    if (callId.startsWith("read") || text.startsWith("Outcome unknown")) continue;
    expect(effects.includes(callId), `${callId}: ${text}`).toBe(ok);
  }
}

/** What the daemon was doing when it died, going by the last event that recovery did not write. */
function phaseOf(log) {
  const last = log.findLast(({ by, type }) => by !== "hearth" && type !== "prompt.queued");
  if (last.type === "tool.started") return `running ${last.tool}`;
  const phases = {
    "session.created": "between turns",
    "turn.ended": "between turns",
    "assistant.message": "preparing a call",
    "approval.requested": "waiting for approval",
    "approval.resolved": "approved, not started",
  };
  return phases[last.type] ?? "asking the model";
}

test(`${KILLS} kills lose nothing and repeat nothing (seed ${SEED})`, { timeout: KILLS * 10_000 }, async () => {
  const h = await startHearth({ files: { "work.txt": `${BODY}END\n`, "runs.txt": "" } });
  h.model.respond(worker());
  const points = fc.sample(fc.oneof({ arbitrary: killPoint, weight: 4 }, midWrite), {
    seed: SEED,
    numRuns: KILLS,
    unbiased: true,
  });
  const phases = {};
  let hearth = await h.connect({ reconnect: false });

  while (points.length > 0) {
    const { id: sessionId } = await hearth.createSession({ cwd: h.project });
    const told = { sessionId, sent: 0, prompts: [], answers: [], events: [], errors: [] };
    for (const { kind, nth, delayMs, delivery } of points.splice(0, KILLS_PER_SESSION)) {
      const { pid } = hearth.info;
      const kill = () => process.kill(pid, "SIGKILL");
      let left = nth;
      const saw = (what) => {
        if (what === kind && --left === 0) delayMs ? setTimeout(kill, delayMs) : kill();
        return true;
      };
      const folder = watch(h.project, (_, name) => name?.endsWith(".tmp") && saw("temporary file"));
      await drive(hearth, told, delivery, ({ type, tool }) => saw(tool ? `${type} ${tool}` : type));
      await until(() => left <= 0 && !isAlive(pid)).finally(() => folder.close());
      const isMidWrite = readdirSync(h.project).some((name) => name.endsWith(".tmp"));

      hearth = await h.connect({ reconnect: false });
      const log = await h.events(sessionId);
      check(h, told, log);
      const phase = isMidWrite ? "writing a file" : phaseOf(log);
      phases[phase] = (phases[phase] ?? 0) + 1;
      const { state } = await hearth.call("session/get", { sessionId });
      expect(state, phase).toBe(phase === "waiting for approval" ? "waiting" : "idle");
    }

    // Left in peace, the session reads each prompt once, gives each call one result and completes a turn.
    await drive(hearth, told, "queue", () => false);
    await untilIdle(hearth, sessionId);
    const log = await h.events(sessionId);
    check(h, told, log);
    const texts = (type) => ofType(log, type).map(({ text }) => text);
    expect(texts("user.message").sort()).toEqual(texts("prompt.queued").sort());
    const calls = ofType(log, "assistant.message").flatMap(({ blocks }) => blocks.flatMap(({ id }) => id ?? []));
    expect(ofType(log, "tool.finished").map(({ callId }) => callId)).toEqual(calls);
    expect(log.at(-1)).toMatchObject({ type: "turn.ended", status: "completed" });
    const endings = ofType(log, "turn.ended");
    expect(endings.filter(({ status }) => status !== "completed" && status !== "interrupted")).toEqual([]);
  }
  if (process.env.HEARTH_TEST_LONG) console.table(phases);
});
