import { expect, test } from "vitest";
import { call, nextApproval, ofType, startSession, until, untilIdle, YOLO } from "../../support/index.ts";

const write = (path) => ({ tool: "write_file", input: { path, content: "new\n" } });
const lines = (h, path) =>
  h
    .read(path)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a project's hooks wait for trust, then block calls inside a batch and add to results", async () => {
  const hooks = {
    guard: { on: "beforeTool", command: "if grep -q locked; then echo Leave it alone. >&2; exit 2; fi" },
    remind: { on: "afterTool", tools: ["write_file"], command: "cat >> after; echo Now run the tests." },
  };
  const { h, model, session } = await startSession({
    files: { ".hearth.json": JSON.stringify({ hooks }) },
    settings: YOLO,
  });
  model.script({ calls: [write("locked-1")] }, "Done.");
  await session.send("go");
  expect([h.exists("locked-1"), h.exists("after")]).toEqual([true, false]);

  await h.cli(["trust", "--yes"]);
  model.script(call("batch", { calls: [write("a"), write("locked-2")] }), { calls: [write("b")] }, "Done.");
  await session.send("go");
  const [, blocked, passed] = model.lastRequest.results;
  expect(blocked).toMatchObject({ ok: false, text: expect.stringContaining("hook guard: Leave it alone.") });
  expect(["a", "locked-2", "b"].filter((path) => h.exists(path))).toEqual(["b"]);
  expect(passed).toMatchObject({ ok: true, text: expect.stringContaining("From the hook remind: Now run the tests.") });
  expect(lines(h, "after")).toMatchObject([{ ...write("b"), sessionId: session.id, result: { ok: true } }]);
});

test("a hook that fails is reported, and before a tool it blocks", async () => {
  const hooks = {
    absent: { on: "beforeTool", tools: ["write_file"], command: "no-such-program" },
    slow: { on: "beforeTool", tools: ["bash"], command: "sleep 600", timeoutSeconds: 0.1 },
    after: { on: "afterTool", command: "exit 1" },
    end: { on: "turnEnd", command: "cat >> ended; exit 2" },
  };
  const { h, model, session } = await startSession({ config: { hooks }, settings: YOLO });
  const calls = [write("a"), { tool: "bash", input: { command: "touch a" } }, { tool: "list_dir", input: {} }];
  model.script({ calls }, "Done.", { error: { status: 404 } });
  expect((await session.send("go")).status).toBe("completed");
  expect(model.lastRequest.results.map(({ ok }) => ok)).toEqual([false, false, true]);
  expect(h.exists("a")).toBe(false);
  expect(ofType(await h.events(session.id), "notice").map(({ text }) => text)).toEqual(
    [/absent .* 127/, /slow .* past its 0.1 s/, /after .* code 1/, /end .* code 2/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  await session.send("again");
  expect(lines(h, "ended")).toMatchObject([{ status: "completed" }, { status: "failed" }]);
});

test("a hook approves nothing, hears of the question, and is not run again after a kill", async () => {
  const hooks = {
    before: { on: "beforeTool", command: `cat >> before; echo '{"decision": "allow"}'` },
    ring: { on: "inputNeeded", command: "cat >> rung" },
  };
  const { h, model, hearth, sessionId } = await startSession({ config: { hooks } });
  model.script({ calls: [write("a")] }, "Done.");
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  const { approvalId } = await nextApproval(hearth);
  await until(() => lines(h, "rung"));
  await h.killDaemon();
  const next = await h.connect();
  await next.call("approval/answer", { approvalId, decision: "allow" });
  await untilIdle(next, sessionId);
  expect(h.read("a")).toBe("new\n");
  expect(lines(h, "before")).toHaveLength(1);
  expect(lines(h, "rung")).toMatchObject([{ approvalId, tool: "write_file" }]);
});

test("a prompt that steers the turn while its last hook runs is answered in that turn", async () => {
  const hooks = { end: { on: "turnEnd", command: "touch ending; until [ -e go ]; do sleep 0.02; done" } };
  const { h, model, hearth, session, sessionId } = await startSession({ config: { hooks } });
  model.script("One.", "Two.");
  const turn = session.send("first");
  await until(() => h.exists("ending"));
  await hearth.call("session/prompt", { sessionId, text: "second", delivery: "steer" });
  h.write({ go: "" });
  expect((await turn).text).toContain("Two.");
});

test("a misspelt key, and a hook on a tool that does not exist, are pointed out", async () => {
  const hooks = { guard: { on: "beforeTool", tools: ["Bash", "git_push", "mcp", "shell"], command: "exit 2" } };
  const { h, model, session } = await startSession({ files: { ".hearth.json": JSON.stringify({ hooks, hook: {} }) } });
  expect((await h.cli(["trust", "--yes"])).stderr).toContain("Ignored hook in");
  model.script("Done.");
  await session.send("go");
  const notices = ofType(await h.events(session.id), "notice").map(({ text }) => text);
  expect(notices.filter((text) => text.includes("no tool"))).toEqual([expect.stringContaining("waits for Bash")]);
  expect((await h.cli(["doctor"])).stdout).toContain("waits for Bash");
});
