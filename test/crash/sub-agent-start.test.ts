import { expect, onTestFinished, test } from "vitest";
import { call, ofType, startHearth } from "../support/index.ts";
import { SteppedDaemon } from "./daemon.ts";

/** Runs a turn with one sub-agent, in which one write of the event `only` fails. */
async function delegateWithFault(only, at, ...replies) {
  const h = await startHearth();
  const daemon = new SteppedDaemon(h, { kind: "error", only, at });
  onTestFinished(() => daemon.kill());
  await daemon.listening;
  const session = await (await h.connect()).createSession({ cwd: h.project });
  h.model.script(call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Work." }] }), ...replies);
  await session.send("Go.");
  return { h, daemon, log: await h.events(session.id) };
}

test("a sub-agent whose start cannot be written is given up, and does not start later by itself", async () => {
  const { h, log } = await delegateWithFault("turn.started", 2, "It did not start.");
  const [{ childSessionId }] = ofType(log, "agent.spawned");
  expect((await h.events(childSessionId)).slice(-2)).toMatchObject([
    { type: "prompt.queued" },
    { type: "turn.ended", status: "cancelled" },
  ]);
});

test("a parent waits for a sub-agent's end that could not be written at once, and hears its result", async () => {
  const { daemon, log } = await delegateWithFault("turn.ended", 1, "Worked.", "Done.");
  expect(daemon.struck).toBe("commit turn.ended");
  expect(ofType(log, "agent.finished")).toMatchObject([{ ok: true }]);
});
