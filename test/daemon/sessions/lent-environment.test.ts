import { expect, onTestFinished, test } from "vitest";
import { call, nextApproval, ofType, startSession, untilIdle } from "../../support/index.ts";
import { ScriptedModel } from "../../support/model.ts";

const write = call("write_file", { path: "a", content: "" });
const spawn = call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Write a." }] });

async function otherServer() {
  const other = await ScriptedModel.start();
  onTestFinished(() => other.close());
  return other;
}

test.each([
  ["a turn", "ANTHROPIC_BASE_URL", [write, "Done."], "Set ANTHROPIC_BASE_URL as it was"],
  ["a sub-agent", "HEARTH_BASE_URL", [spawn, write, "Written.", "Done."], "Unset HEARTH_BASE_URL"],
])("after a restart, %s and the queue behind it go to no other %s", async (_, variable, replies, wayOut) => {
  const { h, model, hearth, sessionId } = await startSession({ client: { reconnect: false } });
  const other = await otherServer();
  model.script(...replies, "Second.");
  for (const text of ["go", "queued"]) await hearth.call("session/prompt", { sessionId, text, unattended: "wait" });
  const { approvalId } = await nextApproval(hearth);
  await h.killDaemon();

  const elsewhere = await h.connect({ env: { [variable]: other.url } });
  await expect(elsewhere.call("approval/answer", { approvalId, decision: "allow" })).rejects.toThrow(wayOut);
  await expect(elsewhere.call("session/resume", { sessionId })).rejects.toThrow(wayOut);
  await expect(elsewhere.call("session/prompt", { sessionId, text: "third" })).rejects.toThrow(wayOut);

  const same = await h.connect({ env: { ANTHROPIC_BASE_URL: `${model.url}/` } });
  await same.call("approval/answer", { approvalId, decision: "allow" });
  await untilIdle(same, sessionId);
  expect([h.exists("a"), model.requests.length, other.requests.length]).toEqual([true, replies.length + 1, 0]);
  expect(JSON.stringify(await h.events(sessionId))).not.toContain(model.url);
});

test("a prompt whose server no variable gave does not follow one after a restart", async () => {
  const { h, model, sessionId } = await startSession({ client: { reconnect: false } });
  h.writeConfig({ baseURL: model.url });
  const plain = await h.connect({ env: { ANTHROPIC_BASE_URL: undefined }, reconnect: false });
  model.script(write);
  await plain.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  const { approvalId } = await nextApproval(plain);
  await h.killDaemon();
  const elsewhere = await h.connect({ env: { HEARTH_BASE_URL: (await otherServer()).url } });
  await expect(elsewhere.call("approval/answer", { approvalId, decision: "allow" })).rejects.toThrow(
    "Unset HEARTH_BASE_URL",
  );
});

test("taking back an answer of always is an event in the log", async () => {
  const { h, model, hearth, sessionId } = await startSession();
  model.script(call("bash", { command: "touch a" }), "Done.");
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  await hearth.call("approval/answer", { approvalId: (await nextApproval(hearth)).approvalId, decision: "always" });
  await untilIdle(hearth, sessionId);
  const [{ rule }] = (await hearth.call("permissions/list", { sessionId })).rules;
  await hearth.call("permissions/remove", { sessionId, rule });
  expect(ofType(await h.events(sessionId), "approval.revoked")).toMatchObject([{ rule, by: "test" }]);
  expect((await hearth.call("permissions/list", { sessionId })).rules).toEqual([]);
});
