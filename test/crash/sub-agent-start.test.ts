import { expect, onTestFinished, test } from "vitest";
import { call, ofType, startHearth } from "../support/index.ts";
import { SteppedDaemon } from "./daemon.ts";

test("a sub-agent whose start cannot be written is given up, and does not start later by itself", async () => {
  const h = await startHearth();
  const daemon = new SteppedDaemon(h, { kind: "error", only: "turn.started", at: 2 });
  onTestFinished(() => daemon.kill());
  await daemon.listening;
  const session = await (await h.connect()).createSession({ cwd: h.project });
  h.model.script(call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Work." }] }), "It did not start.");

  await session.send("Go.");

  const [{ childSessionId }] = ofType(await h.events(session.id), "agent.spawned");
  expect((await h.events(childSessionId)).slice(-2)).toMatchObject([
    { type: "prompt.queued" },
    { type: "turn.ended", status: "cancelled" },
  ]);
});

test("a parent waits for a sub-agent's end that could not be written at once, and hears its result", async () => {
  const h = await startHearth();
  const daemon = new SteppedDaemon(h, { kind: "error", only: "turn.ended", at: 1 });
  onTestFinished(() => daemon.kill());
  await daemon.listening;
  const session = await (await h.connect()).createSession({ cwd: h.project });
  h.model.script(call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Work." }] }), "Worked.", "Done.");

  await session.send("Go.");

  expect(daemon.struck).toBe("commit turn.ended");
  expect(ofType(await h.events(session.id), "agent.finished")).toMatchObject([{ ok: true }]);
});
