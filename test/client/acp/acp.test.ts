import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { showDiff } from "../../../client/acp/tool-calls.ts";
import {
  API_KEY,
  call,
  deferred,
  nextApproval,
  ROOT,
  startHearth,
  until,
  untilIdle,
  YOLO,
} from "../../support/index.ts";
import { faultOf, startEditor } from "./editor.ts";

const BUFFERS = { fs: { readTextFile: true, writeTextFile: true } };
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const edit = (old_string, new_string) => call("edit_file", { path: "a.txt", old_string, new_string });
const never = () => new Promise(() => {});
const lastResult = (h) => h.model.lastRequest.lastResults[0].text;

test("the schema check refuses a wrong message", () => {
  expect(faultOf({ jsonrpc: "2.0", id: 1, result: { stopReason: "done" } }, "session/prompt")).toContain("stopReason");
});

test("a diff keeps its last line as it is, and says what old and new text cannot", () => {
  const { content } = showDiff("--- a/x\n+++ b/x\n@@ -1,1 +1,1 @@\n--- a\n+b\n\\ No newline at end of file\n", "/p");
  expect(content).toEqual([{ type: "diff", path: "/p/x", oldText: "-- a\n", newText: "b" }]);
  expect(JSON.stringify(showDiff("--- a/x\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a\n", "/p"))).toContain("/dev/null");
  const binary = "--- a/x\n+++ b/x\n@@ -0,0 +0,0 @@\n\\ No text to compare: 1 bytes become 2\n";
  expect(JSON.stringify(showDiff(binary, "/p"))).toContain("No text to compare");
});

test("a command's gathered parts reach the model, and the card of one that asks is opened and closed", async () => {
  const h = await startHearth({ files: { "a.txt": "milk", ".claude/commands/go.md": "See !`touch b` and @a.txt" } });
  const editor = await startEditor(h);
  h.model.script("Seen.");
  await editor.prompt((await editor.create()).sessionId, "/go");
  expect([h.exists("b"), h.model.lastRequest.userTexts.join()]).toEqual([true, expect.stringContaining("milk")]);
  const [{ toolCallId }] = editor.updates("tool_call");
  expect(editor.updates("tool_call_update")).toMatchObject([{ toolCallId, status: "completed" }]);
});

test("a turn shows its thoughts, plan, diff and usage; loading replays it first and writes nothing", async () => {
  const h = await startHearth({ files: { "a.txt": "one\ntwo\n", ".hearth/commands/say.md": "Say $ARGUMENTS" } });
  const editor = await startEditor(h);
  const { sessionId } = await editor.create();
  const path = h.path("a.txt");
  h.model.script(
    { note: "Planning.", ...call("update_plan", { plan: [{ step: "Edit", status: "in_progress" }] }) },
    call("update_plan", { plan: [{ step: "Edit", status: "completed" }] }),
    edit("two", "2"),
    { thinking: ["H", "m."], text: ["Do", "ne."] },
  );
  const response = await editor.prompt(
    sessionId,
    "/say hello",
    { type: "image", mimeType: "image/png", data: PNG },
    { type: "resource_link", name: "a", uri: pathToFileURL(path).href },
    { type: "resource", resource: { uri: "untitled:1", text: "draft text" } },
  );

  expect(response).toEqual({ stopReason: "end_turn" });
  const sent = JSON.stringify(h.model.lastRequest.body.messages);
  for (const part of [`Say hello ${path}`, "draft text", PNG]) expect(sent).toContain(part);
  expect([editor.text(), editor.text("agent_thought_chunk"), editor.text("user_message_chunk")]).toEqual([
    "Planning.\n\nDone.",
    "Hm.",
    "",
  ]);
  expect(editor.updates("plan")[0].entries).toMatchObject([{ content: "Edit", status: "in_progress" }]);
  expect(editor.updates("available_commands_update")[0].availableCommands).toMatchObject([
    { name: "compact" },
    { name: "until" },
    { name: "say" },
  ]);
  expect(editor.updates("usage_update").at(-1).used).toBeGreaterThan(0);
  const diff = { type: "diff", path, oldText: "one\ntwo\n", newText: "one\n2\n" };
  const { toolCall, options } = editor.requests[0].params;
  expect(toolCall).toMatchObject({ kind: "edit", content: [diff], locations: [{ path, line: 1 }] });
  expect(options.map(({ kind }) => kind)).toEqual(["allow_once", "allow_always", "reject_once"]);
  expect(editor.updates("tool_call_update").at(-1)).toMatchObject({ status: "completed", content: [diff, {}] });
  expect(h.read("a.txt")).toBe("one\n2\n");
  expect(await editor.quit()).toBe(0);

  h.write({ "a.txt": "mine\n" });
  const before = await h.events(sessionId);
  const again = await startEditor(h, BUFFERS);
  await again.load(sessionId);
  const replay = JSON.stringify(
    again.received.slice(
      0,
      again.received.findIndex(({ result }) => result?.modes),
    ),
  );
  for (const part of ["Say hello", "Hm.", "oldText", "Done."]) expect(replay).toContain(part);
  expect((await again.agent.request("session/list", { cwd: h.project })).sessions).toMatchObject([{ sessionId }]);
  expect(again.received.filter(({ id, method }) => method && id !== undefined)).toEqual([]);
  expect([await h.events(sessionId), h.read("a.txt")]).toEqual([before, "mine\n"]);

  await again.agent.request("session/close", { sessionId });
  await again.agent.request("session/resume", { sessionId, cwd: h.project });
  expect(again.text()).toBe("Planning.\n\nDone.");
});

test("answers, questions, modes, models and stop reasons", async () => {
  const h = await startHearth({ files: { "a.txt": "a\n" }, config: { maxIterations: 3 } });
  const editor = await startEditor(h);
  const { sessionId, modes } = await editor.create();
  const run = (...replies) => {
    h.model.script(...replies);
    return editor.prompt(sessionId, "Go");
  };
  expect(modes.currentModeId).toBe("ask");

  editor.decide = () => "deny";
  await run(edit("a", "b"), "Fine.");
  expect(h.read("a.txt")).toBe("a\n");
  editor.decide = () => "choice-2";
  await run(call("ask_user", { question: "Which?", choices: ["red", "blue"] }), "Fine.");
  expect(lastResult(h)).toBe("blue");
  editor.decide = () => "chat";
  await run(call("ask_user", { question: "Why?" }), "Why?");
  expect(lastResult(h)).toContain("next message");
  editor.decide = () => "allow";
  await run(call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Edit" }] }), edit("a", "s"), "Did.", "Fine.");
  expect(editor.requests.at(-1).params.toolCall.title).toMatch(/^executor \w{8}: edit a\.txt$/);
  editor.decide = () => "always";
  await run(edit("s", "b"), edit("b", "c"), "Fine.");
  expect([h.read("a.txt"), editor.requests.length]).toEqual(["c\n", 5]);

  await editor.agent.request("session/set_mode", { sessionId, modeId: "plan" });
  await until(() => editor.updates("current_mode_update").at(-1).currentModeId === "plan");
  const choose = (configId, value) => editor.agent.request("session/set_config_option", { sessionId, configId, value });
  expect((await choose("model", "claude-haiku-4-5")).configOptions[1].currentValue).toBe("claude-haiku-4-5");
  await expect(choose("mode", "wild")).rejects.toMatchObject({ code: -32602 });

  expect(await run({ text: "Cut", stop: "max_tokens" })).toEqual({ stopReason: "max_tokens" });
  expect(h.model.lastRequest.body.model).toBe("claude-haiku-4-5");
  expect(await run({ text: "No", stop: "refusal" })).toEqual({ stopReason: "refusal" });
  expect(await run(call("list_dir"), call("list_dir"), call("list_dir"))).toEqual({ stopReason: "max_turn_requests" });
  await expect(run({ error: { status: 402, message: "Out of credit" } })).rejects.toThrow("Out of credit");
  await expect(editor.prompt(sessionId, "Hi", { type: "audio", mimeType: "audio/wav", data: "" })).rejects.toThrow(
    "audio",
  );
  await expect(editor.load("nothing")).rejects.toMatchObject({ code: -32002 });

  const withForms = await startEditor(h, { elicitation: { form: {} } });
  h.model.script(call("ask_user", { question: "Colour?" }), "Fine.");
  await withForms.prompt((await withForms.create()).sessionId, "Go");
  expect(lastResult(h)).toBe("teal");
});

test("with no key, the editor is told how to log in", async () => {
  const h = await startHearth({ env: { ANTHROPIC_API_KEY: undefined } });
  const editor = await startEditor(h);
  const refusal = { code: -32000, message: expect.stringContaining("hearth login") };
  await expect(editor.create()).rejects.toMatchObject(refusal);
  await expect(editor.agent.request("authenticate", { methodId: editor.info.authMethods[0].id })).rejects.toMatchObject(
    refusal,
  );

  const [{ args }] = (await startEditor(h, { auth: { terminal: true } })).info.authMethods;
  expect(await h.cli(["acp", ...args], { stdin: API_KEY })).toMatchObject({ code: 0 });
  expect((await editor.create()).sessionId).toBeTypeOf("string");
});

test("a long sleep is cancelled after a load, from the same editor or another", async () => {
  const h = await startHearth({ config: YOLO });
  const [first, second] = await Promise.all([startEditor(h), startEditor(h)]);
  const { sessionId } = await first.create();
  for (const [index, editor] of [first, second].entries()) {
    h.model.script(call("bash", { command: `echo $((4200 + ${index})); sleep 600` }));
    const prompt = first.prompt(sessionId, "Sleep");
    await until(() => JSON.stringify(first.updates("tool_call_update")).includes(`420${index}\\n`));
    await editor.load(sessionId);
    await editor.agent.notify("session/cancel", { sessionId });
    expect(await prompt).toEqual({ stopReason: "cancelled" });
  }

  const { id } = await (await h.connect()).createSession({ cwd: h.project, settings: YOLO });
  expect((await first.load(id)).modes.currentModeId).toBe("yolo");
  await first.agent.request("session/set_mode", { sessionId: id, modeId: "ask" });
  expect((await first.load(id)).modes.currentModeId).toBe("ask");
});

test("a terminal's turn shows in the editor, which neither holds nor cancels it", async () => {
  const h = await startHearth({ files: { "a.txt": "a\n" } });
  const editor = await startEditor(h, BUFFERS);
  editor.decide = never;
  const { sessionId } = await editor.create();
  const terminal = await h.connect({ approver: true });
  const gate = deferred();
  h.model.script(edit("a", "b"), edit("b", "c"), { ...edit("c", "d"), hold: gate.promise }, "Done.");
  const turn = (await terminal.openSession(sessionId)).send("From a terminal", { unattended: "wait" });
  const allow = async () =>
    terminal.call("approval/answer", { approvalId: (await nextApproval(terminal)).approvalId, decision: "allow" });

  for (const index of [0, 1]) {
    const request = await until(() => editor.requests[index]);
    await allow();
    await until(() => request.signal.aborted);
  }
  expect(editor.text("user_message_chunk")).toBe("From a terminal");
  await until(() => h.read("a.txt") === "c\n");
  editor.buffers.set(h.path("a.txt"), "gone with the editor\n");
  await editor.agent.notify("session/cancel", { sessionId });
  await editor.agent.request("session/close", { sessionId });
  expect(await editor.quit()).toBe(0);
  gate.resolve();
  await allow();
  expect([(await turn).status, h.read("a.txt")]).toEqual(["completed", "d\n"]);
});

test("the model reads an unsaved buffer, and neither it nor the disk is written over", async () => {
  const h = await startHearth({ files: { "a.txt": "\ufeffone\r\ntwo\r\n" } });
  const editor = await startEditor(h, BUFFERS);
  const { sessionId } = await editor.create();
  const type = (text) => editor.buffers.set(h.path("a.txt"), text);
  const run = async (reply) => {
    h.model.script(reply, "Fine.");
    await editor.prompt(sessionId, "Go");
    return lastResult(h);
  };
  const read = call("read_file", { path: "a.txt" });

  type("one\ntwo\ntyped\n");
  expect(await run(read)).toMatch(/typed\n.*user's editor/s);
  for (const write of [
    edit("typed", "x"),
    edit("one", "1"),
    call("apply_patch", { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** End Patch" }),
  ])
    expect(await run(write)).toContain("unsaved changes");
  expect(editor.requests).toEqual([]);

  type("one\ntwo");
  editor.decide = () => type("typed during the approval") && "allow";
  expect(await run(edit("one", "1"))).toContain("unsaved changes");
  expect(h.read("a.txt")).toBe("\ufeffone\r\ntwo\r\n");

  // The editor is slow to reload: its text is stale, and the disk wins.
  type("one\ntwo\n");
  editor.decide = () => "allow";
  await run(edit("one", "1"));
  expect(await run(read)).not.toContain("one");
  await run(edit("two", "2"));
  expect(h.read("a.txt")).toBe("\ufeff1\r\n2\r\n");
  expect(editor.received.filter(({ method }) => method === "fs/write_text_file")).toEqual([]);
  await h.cli(["undo", sessionId]);
  expect(h.read("a.txt")).toBe("\ufeff1\r\ntwo\r\n");
});

test("an open approval, the buffers and the editor's MCP servers outlast the daemon", async () => {
  const h = await startHearth({ files: { "a.txt": "a\n" } });
  const editor = await startEditor(h, BUFFERS);
  const args = [join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")];
  const { sessionId } = await editor.create([{ name: "all/tools", command: process.execPath, args, env: [] }]);
  const answer = deferred();
  editor.decide = () => answer.promise;
  editor.buffers.set(h.path("b.txt"), "never saved");
  const echo = call("mcp", { server: "all_tools", tool: "echo", arguments: { message: "hi" } });
  h.model.script(edit("a", "b"), echo, call("read_file", { path: "b.txt" }), "Done.");
  const prompt = editor.prompt(sessionId, "Go");
  await until(() => editor.requests[0]);
  await h.killDaemon();
  answer.resolve("allow");

  expect(await prompt).toEqual({ stopReason: "end_turn" });
  const sent = JSON.stringify(h.model.lastRequest.body.messages);
  for (const part of ["Echo: hi", "never saved"]) expect(sent).toContain(part);
  expect([h.read("a.txt"), editor.text()]).toEqual(["b\n", "Done."]);

  h.model.script({ text: ["Half", " more"], hangAfter: 1 });
  const cut = expect(editor.prompt(sessionId, "Again")).rejects.toThrow("The daemon stopped");
  await until(() => editor.text().endsWith("Half"));
  await h.killDaemon();
  await cut;

  const gate = deferred();
  h.model.script({ text: "Alone.", hold: gate.promise });
  editor.prompt(sessionId, "Last").catch(() => {});
  await until(() => h.model.lastRequest.lastText.includes("Last"));
  expect(await editor.quit()).toBe(0);
  gate.resolve();
  await untilIdle(await h.connect(), sessionId);
  expect((await h.events(sessionId)).at(-1)).toMatchObject({ type: "turn.ended", status: "completed" });
});

test("loading a session clears its outcome, and a failure that the editor was shown leaves none", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  const session = await hearth.createSession({ cwd: h.project });
  h.model.respond(() => ({ error: { status: 404, message: "no such model" } }));
  await session.send("first");
  expect(await session.info()).toMatchObject({ outcome: "failed" });

  const editor = await startEditor(h);
  await editor.load(session.id);
  expect(await session.info()).not.toHaveProperty("outcome");
  await expect(editor.prompt(session.id, "second")).rejects.toThrow();
  expect(await session.info()).not.toHaveProperty("outcome");
});
