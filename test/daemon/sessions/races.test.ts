import fc from "fast-check";
import { expect, test } from "vitest";
import { call, deferred, nextApproval, ofType, startSession, until, untilIdle } from "../../support/index.ts";

const SEED = Number(process.env.HEARTH_TEST_SEED ?? 1);

test.each(["allow", "cancel"])(
  "a waiting call outlives a cancelled queued prompt and a kill (then %s)",
  async (act) => {
    const { h, model, hearth, session, sessionId } = await startSession();
    model.script(call("bash", { command: "touch ran" }), "Done.");
    await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
    const { approvalId } = await nextApproval(hearth);
    const { turnId } = await hearth.call("session/prompt", { sessionId, text: "never mind" });
    await hearth.call("session/cancel", { sessionId, turnId });
    await h.killDaemon();

    await session.info();
    await (act === "allow" ? hearth.call("approval/answer", { approvalId, decision: "allow" }) : session.cancel());
    await untilIdle(hearth, sessionId);
    expect(h.exists("ran")).toBe(act === "allow");
    expect(ofType(await h.events(sessionId), "tool.finished")).toMatchObject([{ ok: act === "allow" }]);
  },
);

test("cancelling a queued prompt keeps the running turn's text in flight", async () => {
  const { h, model, hearth, session, sessionId } = await startSession();
  const rest = deferred();
  model.script({ text: ["One, ", "two."], hangAfter: 1, resume: rest.promise });
  const seen = { early: "", late: "" };
  const turn = session.send("count", { onDelta: ({ text }) => (seen.early += text) });
  await until(() => seen.early);
  const { turnId } = await hearth.call("session/prompt", { sessionId, text: "never mind" });
  await hearth.call("session/cancel", { sessionId, turnId });

  await (await h.connect()).watch(sessionId, { onDelta: ({ text }) => (seen.late += text) });
  rest.resolve();
  await turn;
  await expect.poll(() => seen, { timeout: 15_000 }).toEqual({ early: "One, two.", late: "One, two." });
});

test(`cancels, answers, prompts and deletes that race leave one turn at a time (seed ${SEED})`, async () => {
  const { h, model, hearth } = await startSession();
  model.respond(({ lastText }) => {
    const name = /^run (\w+)/.exec(lastText)?.[1];
    return name && !lastText.includes("talk") ? call("bash", { command: `echo ran >> ${name}` }) : "Done.";
  });
  const acts = fc.array(fc.constantFrom("cancel", "allow", "deny", "queue", "steer", "unqueue", "delete"), {
    minLength: 2,
    maxLength: 6,
  });
  const clients = await Promise.all([h.connect(), h.connect()]);

  for (const [round, race] of fc.sample(acts, { seed: SEED, numRuns: 40 }).entries()) {
    const { id: sessionId } = await hearth.createSession({ cwd: h.project });
    const file = `file${round}`;
    await hearth.call("session/prompt", { sessionId, text: `run ${file}`, unattended: "wait" });
    const { turnId } = await hearth.call("session/prompt", { sessionId, text: "talk" });
    const { approvalId } = await nextApproval(hearth);
    const requests = {
      cancel: ["session/cancel", { sessionId }],
      unqueue: ["session/cancel", { sessionId, turnId }],
      allow: ["approval/answer", { approvalId, decision: "allow" }],
      deny: ["approval/answer", { approvalId, decision: "deny" }],
      queue: ["session/prompt", { sessionId, text: "talk" }],
      steer: ["session/prompt", { sessionId, text: "talk", delivery: "steer" }],
      delete: ["session/delete", { sessionId }],
    };
    const outcomes = await Promise.allSettled(
      [...race, "deny"].map((act, index) => clients[index % 2].call(...requests[act])),
    );
    const won = [...race, "deny"].filter((_, index) => outcomes[index].status === "fulfilled");
    for (const { reason } of outcomes.filter(({ status }) => status === "rejected")) {
      expect(["AlreadyAnswered", "Busy", "NotFound"], `${race}: ${reason}`).toContain(reason.kind);
    }
    expect(won.filter((act) => act === "allow" || act === "deny").length, `${race}`).toBeLessThan(2);
    if (won.includes("delete")) continue;

    await untilIdle(hearth, sessionId);
    const log = await h.events(sessionId);
    const started = ofType(log, "turn.started").map((event) => event.turnId);
    const marks = log.filter((event) => event.type.startsWith("turn.") && started.includes(event.turnId));
    expect(
      marks.map((event) => event.turnId),
      `${race}`,
    ).toEqual(started.flatMap((id) => [id, id]));
    expect(ofType(log, "approval.resolved"), `${race}`).toHaveLength(1);
    expect(ofType(log, "tool.finished"), `${race}`).toHaveLength(1);
    expect(won.includes("allow") ? ["", "ran\n"] : [""], `${race}`).toContain(h.exists(file) ? h.read(file) : "");
  }
});
