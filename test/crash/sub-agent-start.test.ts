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
