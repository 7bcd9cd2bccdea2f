import { linkSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { call, nextApproval, ofType, startHearth, startSession, until, untilIdle, YOLO } from "../../support/index.ts";

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");
const EDIT = call("edit_file", { path: "a.txt", old_string: "line 2\n", new_string: "second\n" });
const write = (path) => call("write_file", { path, content: "new\n" });

async function waitingFor(reply, options = {}) {
  const started = await startSession({ files: { "a.txt": LINES }, ...options });
  const { hearth, model, sessionId } = started;
  model.script(reply, "Done.");
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  const approval = await nextApproval(hearth);
  const answer = (decision, feedback?) =>
    hearth.call("approval/answer", { approvalId: approval.approvalId, decision, feedback });
  return { ...started, approval, answer, idle: () => untilIdle(hearth, sessionId) };
}

test("with nobody to ask, the answer is no and the model learns why", async () => {
  const { h, model, session } = await startSession();
  model.script(write("b.txt"), "Blocked.");
  await session.send("go");
  expect(model.lastRequest.results).toMatchObject([{ ok: false, text: expect.stringContaining("nobody is attached") }]);
  expect(h.exists("b.txt")).toBe(false);
});

test("two clients that attach later both see it, and the first answer clears it for both", async () => {
  const { h, sessionId, approval, idle } = await waitingFor(EDIT);
  expect(approval.diff).toContain("-line 2\n+second");
  const seen = { one: [], two: [] };
  const clients = await Promise.all(Object.keys(seen).map((name) => h.connect({ name, approver: true })));
  for (const [index, events] of Object.values(seen).entries()) {
    await clients[index].watch(sessionId, { onEvent: (event) => events.push(event) });
    expect(events.at(-1)).toMatchObject({ type: "approval.requested", approvalId: approval.approvalId });
  }
  const approvalId = approval.approvalId.slice(0, 6);
  await clients[1].call("approval/answer", { approvalId, decision: "allow" });
  await expect(clients[0].call("approval/answer", { approvalId, decision: "deny" })).rejects.toThrow(
    "already allowed by two",
  );
  await idle();
  for (const events of Object.values(seen)) {
    expect(await until(() => ofType(events, "approval.resolved")[0])).toMatchObject({ decision: "allow", by: "two" });
  }
  expect(h.read("a.txt")).toContain("second");
});

test("an approval survives a kill, and its answer resumes the turn with the answerer's environment", async () => {
  const { h, hearth, model, approval, sessionId } = await waitingFor(call("bash", { command: "printenv WHO >> who" }), {
    env: { WHO: "first" },
  });
  hearth.close();
  await h.killDaemon();
  expect(JSON.parse((await h.cli(["sessions", "--json"])).stdout)).toMatchObject([{ sessionId, state: "waiting" }]);
  expect((await h.cli(["approvals"])).stdout).toContain("$ printenv WHO >> who");

  const keyless = await h.cli(["approve", approval.approvalId], { env: { ANTHROPIC_API_KEY: undefined } });
  expect(keyless).toMatchObject({ code: 1, stderr: expect.stringContaining("hearth login") });
  expect((await h.cli(["approve", approval.approvalId], { env: { WHO: "second" } })).code).toBe(0);
  expect(await h.cli(["attach", sessionId])).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(h.read("who")).toBe("second\n");
  expect(model.requests).toHaveLength(2);
});

test("feedback with a denial reaches the model", async () => {
  const { h, model, approval, idle } = await waitingFor(EDIT);
  expect((await h.cli(["deny", approval.approvalId, "leave", "it"])).code).toBe(0);
  await idle();
  expect(model.lastRequest.results).toMatchObject([{ ok: false, text: "Denied by the user. They said: leave it" }]);
  expect(h.read("a.txt")).toBe(LINES);
});

test("the same hunks apply to a file that moved on elsewhere", async () => {
  const { h, sessionId, answer, idle } = await waitingFor(EDIT);
  h.write({ "a.txt": `${LINES}added\n` });
  await answer("allow");
  await idle();
  expect(h.read("a.txt")).toBe(`${LINES.replace("line 2\n", "second\n")}added\n`);
  expect(ofType(await h.events(sessionId), "approval.requested")).toHaveLength(1);
});

test.each([false, true])("different hunks are asked anew (after a kill: %s)", async (kill) => {
  const { h, hearth, approval, answer } = await waitingFor(write("a.txt"), { files: { "a.txt": "old\n" } });
  h.write({ "a.txt": "the user's work\n" });
  if (kill) await h.killDaemon();
  await answer("allow");
  const again = await nextApproval(hearth);
  expect(again.approvalId).not.toBe(approval.approvalId);
  expect(again.diff).toContain("-the user's work");
  expect(h.read("a.txt")).toBe("the user's work\n");
});

test("an approver that disconnects or throws decides nothing", async () => {
  const { h, hearth, model, sessionId } = await startSession();
  model.script(write("b.txt"));
  const flaky = await h.connect({ approver: true });
  const onApproval = () => Promise.reject(new Error("dialog crashed"));
  await expect((await flaky.openSession(sessionId)).send("go", { onApproval, unattended: "deny" })).rejects.toThrow(
    "dialog crashed",
  );
  flaky.close();
  expect(await hearth.call("session/get", { sessionId })).toMatchObject({ state: "waiting" });
  expect(h.exists("b.txt")).toBe(false);
});

test.each([false, true])("cancelling withdraws the question (after a kill: %s)", async (kill) => {
  const { h, hearth, model, session, answer } = await waitingFor(EDIT);
  if (kill) await h.killDaemon();
  await session.info();
  expect(await session.cancel()).toBe(true);
  expect((await hearth.call("approval/list", {})).approvals).toEqual([]);
  await expect(answer("allow")).rejects.toThrow("already withdrawn");
  await session.send("next");
  expect(model.lastRequest.results[0].text).toContain("Not started");
});

test("neither always nor yolo covers a write that reaches outside the folder", async () => {
  const { h, model, session } = await startSession({ files: { "../target.txt": "old", "../store.txt": "old" } });
  symlinkSync(h.path("../target.txt"), h.path("link.txt"));
  linkSync(h.path("../store.txt"), h.path("hard.txt"));
  const outside = ["../out.txt", "link.txt", "hard.txt"].map(write);
  const asked = [];
  const onApproval = (approval) => {
    asked.push(approval.warning ? "outside" : approval.always.label);
    return approval.warning ? "deny" : "always";
  };
  model.script(write("one.txt"), write("two.txt"), ...outside, "Done.", ...outside, "Done.");
  await session.send("go", { onApproval });
  await session.send("again", { onApproval, settings: YOLO });
  expect(asked).toEqual(["edits in this folder", ...Array(6).fill("outside")]);
  expect([h.exists("two.txt"), h.exists("../out.txt"), h.read("link.txt"), h.read("hard.txt")]).toEqual([
    true,
    false,
    "old",
    "old",
  ]);
});

test("ask_user waits like an approval, through a kill, and takes a choice's number", async () => {
  const { h, model, approval, answer, idle } = await waitingFor(
    call("ask_user", { question: "Which?", choices: ["npm", "pnpm"] }),
    { settings: YOLO },
  );
  expect(approval.question).toEqual({ text: "Which?", choices: ["npm", "pnpm"] });
  await expect(answer("allow")).rejects.toThrow("Give the answer");
  await h.killDaemon();
  await h.cli(["approve", approval.approvalId, "2"]);
  await idle();
  expect(model.lastRequest.results).toMatchObject([{ ok: true, text: "pnpm" }]);
});

test("after a restart, an answer does not send a gateway's conversation to another server", async () => {
  const h = await startHearth();
  h.model.script(write("a"), "Done.");
  const sessionId = (await h.cli(["run", "-d", "--base-url", h.model.url, "go"])).stdout.trim();
  const { approvalId } = await nextApproval(await h.connect({ reconnect: false }));
  await h.cli(["daemon", "stop"]);
  const refused = await h.cli(["approve", approvalId]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Set HEARTH_BASE_URL") });
  expect([h.exists("a"), h.model.requests.length]).toEqual([false, 1]);

  await h.cli(["approve", approvalId], { env: { HEARTH_BASE_URL: h.model.url } });
  await h.model.request(1);
  expect(h.exists("a")).toBe(true);
  expect(JSON.stringify(await h.events(sessionId))).not.toContain(h.model.url);
});

test("a long diff shows some of every file, and all of it on request, after a restart too", async () => {
  const lines = (word) => Array.from({ length: 30_000 }, (_, index) => `${word} line number ${index}\n`).join("");
  const calls = [
    { tool: "replace", input: { path: "big", pattern: "old", replacement: "new" } },
    { tool: "write_file", input: { path: "run.sh", content: "echo surprise\n" } },
  ];
  const { h, approval } = await waitingFor(call("batch", { calls }), { files: { big: lines("old") } });
  expect(approval.diff).toContain("+echo surprise");
  expect(approval.diff).not.toContain("+new line number 29999");
  await h.killDaemon();
  const id = approval.approvalId.slice(0, 8);
  expect((await h.cli(["approvals"])).stdout).toContain(`To see all: hearth approvals ${id}`);
  const { stdout } = await h.cli(["approvals", id]);
  expect(stdout.match(/^[ \d]+[-+] (old|new) line number \d+$/gm)).toHaveLength(60_000);
  expect(stdout).toContain("+ echo surprise");
  await h.cli(["approve", id]);
  await until(() => h.exists("run.sh"));
  expect((await h.cli(["approvals", id])).stderr).toContain("already allowed");
});
