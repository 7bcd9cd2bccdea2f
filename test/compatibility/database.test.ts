import { realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, nextApproval, ofType, startHearth, untilIdle, YOLO } from "../support/index.ts";
import { RELEASES, recorded } from "./releases.ts";
import { PROJECT, takeStage } from "./stage.mjs";

/** Today's daemon on a release's database, with the project as that release left it. */
async function upgradeFrom(release) {
  const facts = JSON.parse(recorded(release, "facts.json.gz").toString());
  // These hooks run last to first, so the daemon has stopped by the time the project goes.
  onTestFinished(await takeStage(facts.files));
  const h = await startHearth({ config: {} });
  h.write({ [join(h.home, "hearth.db")]: recorded(release, "hearth.db.gz") });
  h.model.buildsGrammar = false;
  return { h, hearth: await h.connect(), read: (name) => h.read(join(PROJECT, name)), ...facts };
}

/** Cache marks move on with each request. All else is compared as text, in the order in which it was sent. */
const bytesOf = (part) => JSON.stringify(part, (key, value) => (key === "cache_control" ? undefined : value));
const thinkingOf = ({ messages }) =>
  messages.flatMap(({ content }) => content).filter(({ type }) => type === "thinking");

function expectReplay({ body }, old, newThinking) {
  const start = ({ model, system, tools, messages }) => [model, system, tools, messages.slice(0, old.messages.length)];
  expect(bytesOf(start(body))).toBe(bytesOf(start(old)));
  // The model has checked each signature against all that comes before it.
  expect(thinkingOf(body).map(({ thinking }) => thinking)).toEqual([
    ...thinkingOf(old).map(({ thinking }) => thinking),
    newThinking,
  ]);
}

// The recorded project is in /tmp, which on macOS is a link to somewhere else.
describe.skipIf(realpathSync("/tmp") !== "/tmp").each(RELEASES)("a database made by %s", (release) => {
  test("keeps every event, its prefix, its thinking and its undo", async () => {
    const { h, hearth, read, events, worked } = await upgradeFrom(release);
    for (const [sessionId, log] of Object.entries(events))
      expect(JSON.stringify(await h.events(sessionId))).toBe(JSON.stringify(log));
    const { sessions } = await hearth.call("session/list", {});
    expect(sessions.map(({ state, outcome }) => outcome ?? state)).toEqual(["waiting", "idle"]);

    h.model.script("Still tea.");
    const session = await hearth.openSession(worked.sessionId);
    expect(await session.send("And now?")).toMatchObject({ status: "completed" });
    expectReplay(h.model.lastRequest, worked.request, "That worked.");

    expect(read("list.txt")).toBe("tea\n");
    await hearth.call("session/undo", { sessionId: session.id });
    expect(read("list.txt")).toBe("milk\n");
  });

  test("keeps its waiting approval, which runs once, and its trust and rule", async () => {
    const { h, hearth, read, waiting } = await upgradeFrom(release);
    const { sessionId } = waiting;
    h.model.script("Marked.");
    await hearth.call("approval/answer", { approvalId: (await nextApproval(hearth)).approvalId, decision: "allow" });
    await untilIdle(hearth, sessionId);
    expectReplay(h.model.lastRequest, waiting.request, "This needs bash.");
    await h.killDaemon();
    const log = await h.events(sessionId);
    expect(ofType(log, "approval.requested")).toHaveLength(1);
    expect(ofType(log, "turn.ended")).toMatchObject([{ status: "completed" }]);
    expect(read("ran.txt")).toBe("ran\n");

    expect(await hearth.call("trust/get", { cwd: PROJECT })).toMatchObject({ state: "trusted" });
    expect((await h.cli(["batch", "greet"], { cwd: PROJECT })).stdout).toContain("hello from a trusted op");
    h.model.script(call("bash", { command: "touch mark" }), "Refused.");
    await (await hearth.createSession({ cwd: PROJECT, settings: YOLO })).send("Touch it.");
    expect(h.model.lastRequest.lastResults).toMatchObject([
      { ok: false, text: expect.stringContaining("bash(touch)") },
    ]);
    expect(h.exists(join(PROJECT, "mark"))).toBe(false);
  });
});
