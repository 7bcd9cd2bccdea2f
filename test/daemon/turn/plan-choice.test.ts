import { expect, test } from "vitest";
import { startEditor } from "../../client/acp/editor.ts";
import { startChat } from "../../client/tui/chat.ts";
import { call, hasTmux, nextApproval, ofType, startHearth, startSession, untilIdle } from "../../support/index.ts";

const write = call("write_file", { path: "made", content: "x" });

test("a plan is revised, waits through a restart, and starts with a fresh context", async () => {
  const files = { a: "EXPLORED" };
  const { h, model, hearth, session, sessionId } = await startSession({
    files,
    client: { approver: true },
    config: { mode: "accept-edits" },
    settings: { mode: "plan" },
  });
  model.script(call("read_file", { path: "a" }), "First plan.", "Second plan.", write, "Done.");
  const stop = await session.watch({ onApproval: () => new Promise(() => {}) });
  await hearth.call("session/prompt", { sessionId, text: "My task." });
  const first = await nextApproval(hearth);
  await hearth.call("approval/answer", { approvalId: first.approvalId, decision: "allow", feedback: "Use tabs." });
  const { approvalId } = await nextApproval(hearth);
  stop();
  hearth.close();
  await h.killDaemon();

  const [user, agent] = [await h.connect(), await h.connect({ role: "agent" })];
  await expect(agent.call("approval/answer", { approvalId, decision: "allow", feedback: "1" })).rejects.toThrow(
    /agent/,
  );
  await user.call("approval/answer", { approvalId, decision: "allow", feedback: "2" });
  await untilIdle(user, sessionId);
  expect(h.exists("made")).toBe(true);
  expect(model.requests).toHaveLength(5);
  const sent = JSON.stringify(model.requests[3].body.messages);
  expect(sent).toMatch(/My task.*Use tabs.*Second plan.*Plan mode is over.*Carry it out/);
  expect(sent).not.toMatch(/EXPLORED|First plan|Plan mode is on/);
  expect(ofType(await h.events(sessionId), "prefix.frozen")).toHaveLength(1);
});

test("a client that allows everything does not leave plan mode", async () => {
  const { model, hearth, session, sessionId } = await startSession({ settings: { mode: "plan" } });
  model.script("The plan.");
  expect(await session.send("Go.", { onApproval: () => "allow" })).toMatchObject({
    status: "completed",
    text: "The plan.",
  });
  expect((await hearth.call("config/get", { sessionId })).settings.mode).toBe("plan");
});

test("with nobody to ask, hearth run prints the plan and a command that starts it", async () => {
  const h = await startHearth();
  h.model.script("The plan.", write, "Done.");
  const { code, stdout, stderr } = await h.cli(["run", "--mode", "plan", "Plan it."]);
  expect([code, stdout]).toEqual([0, "The plan.\n"]);
  const [, flags, prompt] = /To start: hearth (.*?) "(.*?)"/.exec(stderr);
  await h.cli([...flags.split(" "), "--yolo", prompt]);
  expect(h.exists("made")).toBe(true);
});

test("an editor is offered the three choices, and hears of the new mode", async () => {
  const h = await startHearth({ config: { mode: "plan" } });
  const editor = await startEditor(h, { elicitation: { form: {} } });
  const { sessionId } = await editor.create();
  h.model.script("The plan.", "A better plan.", write, "Done.");
  const answers = ["choice-3", "choice-1", "allow"];
  editor.decide = () => answers.shift();
  expect(await editor.prompt(sessionId, "Plan it.")).toEqual({ stopReason: "end_turn" });
  expect(editor.requests[0].params.options.map(({ kind }) => kind)).toEqual([
    "allow_once",
    "allow_once",
    "reject_once",
  ]);
  expect(editor.updates("tool_call")).toMatchObject([{ kind: "switch_mode" }]);
  await editor.prompt(sessionId, "Do better.");
  expect(editor.updates("current_mode_update").at(-1).currentModeId).toBe("ask");
  expect([h.exists("made"), answers]).toEqual([true, []]);
});

test.runIf(hasTmux)("the terminal offers the choices, and --yolo holds once the plan starts", async () => {
  const { h, model, terminal } = await startChat({ args: ["--mode", "plan", "--yolo"] });
  model.script("The plan.", write, "All made.");
  terminal.send("Plan it.");
  await terminal.waitFor(/The plan.*1\. Start.*2\. Start with a fresh context.*3\. Revise.*say what to change/s);
  terminal.send("2");
  await terminal.waitFor(/All made.*· yolo/s);
  expect(h.exists("made")).toBe(true);
});
