import { expect, test } from "vitest";
import { CLI, call, nextApproval, startSession, YOLO } from "../../support/index.ts";

test("an agent cannot approve, configure, stop the daemon, turn on yolo or leave its folder", async () => {
  const { h, hearth, model, sessionId } = await startSession({ files: { "inner/x": "" } });
  model.script(call("bash", { command: "touch ran" }));
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  const { approvalId } = await nextApproval(hearth);

  const agent = await h.connect({ env: { HEARTH: "1", HEARTH_FOLDER: h.path("inner") }, approver: true });
  await agent.call("initialize", { protocol: 1, client: { name: "me" }, role: "user", env: {} });
  const own = await agent.call("session/create", { cwd: h.path("inner") });
  const attempts = [
    ["approval/answer", { approvalId, decision: "allow" }],
    ["config/set", { key: "autoApprove", value: true }],
    ["auth/login", { apiKey: "x" }],
    ["daemon/stop", {}],
    ["session/create", { cwd: h.path("inner"), settings: YOLO }],
    ["session/create", { cwd: h.path("inner"), settings: { baseURL: model.url } }],
    ["session/create", { cwd: h.project }],
    ["session/update", { ...own, settings: YOLO }],
    ["session/update", { ...own, cwd: h.project }],
    ["session/prompt", { ...own, text: "go", settings: YOLO }],
    ["session/prompt", { sessionId, text: "go" }],
    ["session/delete", own],
    ["tools/run", { cwd: h.project, calls: [{ tool: "list_dir" }] }],
  ];
  for (const [method, params] of attempts)
    await expect(agent.call(method, params), method).rejects.toMatchObject({ kind: "Forbidden" });
  expect(h.exists("ran")).toBe(false);
});

test("an agent's tools write inside its folder, and run no command", async () => {
  const { h } = await startSession();
  const agent = await h.connect({ role: "agent" });
  const run = async (tool, input) =>
    (await agent.call("tools/run", { cwd: h.project, calls: [{ tool, input }] })).results[0].ok;
  expect(await run("write_file", { path: "in.txt", content: "" })).toBe(true);
  expect(await run("write_file", { path: "../out.txt", content: "" })).toBe(false);
  expect(await run("bash", { command: "touch ran" })).toBe(false);
  expect([h.exists("../out.txt"), h.exists("ran")]).toEqual([false, false]);
});

test("an agent's prompt does not inherit the session's yolo", async () => {
  const { h, model, sessionId } = await startSession({ settings: YOLO });
  model.script(call("bash", { command: "touch ran" }), "Blocked.");
  await (await (await h.connect({ role: "agent", approver: true })).openSession(sessionId)).send("go");
  expect(model.lastRequest.results[0].text).toContain("Denied");
  expect(h.exists("ran")).toBe(false);
});

test("the CLI is an agent when the model's command runs it", async () => {
  const { model, session } = await startSession({ settings: YOLO });
  model.script(call("bash", { command: `node '${CLI}' config set autoApprove true` }), "Done.");
  await session.send("go");
  expect(model.lastRequest.results).toMatchObject([{ ok: false, text: expect.stringContaining("An agent may not") }]);
});
