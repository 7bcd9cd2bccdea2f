import { expect, test } from "vitest";
import { API_KEY, call, deferred, ofType, startSession, YOLO } from "../../support/index.ts";

test("a request carries the model, thinking, effort, cache marks and the key", async () => {
  const { model, session } = await startSession();
  model.script(call("list_dir"), { text: "Done.", usage: { input: 7, output: 3, cacheRead: 90, cacheWrite: 5 } });
  const result = await session.send("hi");
  const { body, headers } = model.lastRequest;
  expect(body).toMatchObject({
    model: "claude-opus-5-6",
    thinking: { type: "adaptive" },
    output_config: { effort: "high" },
  });
  const marked = [body.system, ...body.messages.map(({ content }) => content)].map(
    (blocks) => "cache_control" in blocks.at(-1),
  );
  expect(marked).toEqual([true, true, false, true]);
  expect(headers).toMatchObject({ authorization: `Bearer ${API_KEY}` });
  expect(result.usage).toMatchObject({ cacheRead: 90, cacheWrite: 5 });
});

test("bad input and unknown tools come back as errors, and nothing runs", async () => {
  const { h, model, session } = await startSession({ settings: YOLO });
  model.script(
    {
      calls: [
        { tool: "write_file", input: { path: "a.txt" } },
        { tool: "teleport", input: {} },
      ],
    },
    "Sorry.",
  );
  await session.send("go");
  expect(model.lastRequest.results).toMatchObject([
    { ok: false, text: expect.stringContaining("content") },
    { ok: false, text: expect.stringContaining("There is no tool teleport") },
  ]);
  expect(h.exists("a.txt")).toBe(false);
});

test("a failed schema enforcement is asked for again twice, and no more", async () => {
  const reply = { ...call("bash", { command: "touch ran" }), stop: "schema_enforcement_failed" };
  const { h, model, session } = await startSession({ settings: YOLO });
  model.script(reply, reply, "Recovered.", reply, reply, reply);
  expect((await session.send("one")).text).toBe("Recovered.");
  expect((await session.send("two")).status).toBe("failed");
  expect(model.requests).toHaveLength(6);
  expect(h.exists("ran")).toBe(false);
});

test("a call cut by the output limit is not run, and the model is told to split it", async () => {
  const { h, model, session } = await startSession({ settings: YOLO });
  const whole = { tool: "write_file", input: { path: "whole.txt", content: "x" } };
  model.script(
    { calls: [whole, { tool: "write_file", rawInput: '{"path": "cut.txt", "content": "ab' }], stop: "max_tokens" },
    "Ok.",
  );
  await session.send("write");
  expect(model.lastRequest.results).toMatchObject([
    { ok: true },
    { ok: false, text: expect.stringContaining("Split") },
  ]);
  expect([h.exists("whole.txt"), h.exists("cut.txt")]).toEqual([true, false]);
});

test("a reply cut by the output limit stops the turn and says so", async () => {
  const { model, session } = await startSession();
  model.script({ text: "Half", stop: "max_tokens" });
  expect(await session.send("go")).toMatchObject({
    status: "stopped",
    text: "Half",
    reason: expect.stringContaining("maxTokens"),
  });
});

test("a refusal shows its reason, runs nothing and stays out of the history", async () => {
  const { h, model, session } = await startSession({ settings: YOLO });
  const stopDetails = { type: "refusal", category: "cyber", explanation: "It could cause harm." };
  model.script({ text: "Well", ...call("bash", { command: "touch ran" }), stop: "refusal", stopDetails }, "Fine.");
  expect(await session.send("go")).toMatchObject({
    status: "stopped",
    reason: "The model refused: It could cause harm.",
  });
  await session.send("something else");
  expect(model.lastRequest.body.messages).toHaveLength(1);
  expect(h.exists("ran")).toBe(false);
});

test("a paused reply is sent back as it is", async () => {
  const { model, session } = await startSession({ settings: { webSearch: true } });
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "hearth" } };
  model.script({ native: [search], stop: "pause_turn" }, "Found.");
  expect((await session.send("search")).text).toBe("Found.");
  expect(model.lastRequest.body.messages.at(-1)).toEqual({ role: "assistant", content: [search] });
});

test("the iteration limit stops the turn with every call answered", async () => {
  const { model, session } = await startSession({ settings: { maxIterations: 2 } });
  model.script(call("list_dir"), call("list_dir"), "Went on.");
  expect(await session.send("loop")).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("maxIterations"),
  });
  expect((await session.send("go on")).status).toBe("completed");
  expect(model.lastRequest.results).toMatchObject([{ ok: true }, { ok: true }]);
});

test("the reads of one reply run at once, and the other calls in order", async () => {
  const second = deferred();
  const tool = (name, run) => ({ name, description: name, inputSchema: { type: "object" }, run });
  const tools = [
    tool("waits", () => second.promise.then(() => "released")),
    tool("releases", () => `${second.resolve()}`),
  ];
  const { h, model, session } = await startSession({ settings: YOLO, tools });
  const append = (word) => ({ tool: "bash", input: { command: `sleep 0.0${word.length}; echo ${word} >> order` } });
  const calls = [
    { tool: "waits", input: {} },
    { tool: "releases", input: {} },
    append("slowest"),
    append("a"),
    { tool: "read_file", input: { path: "order" } },
  ];
  model.script({ calls }, "Done.");
  await session.send("go");
  expect(model.lastRequest.results[0].text).toBe("released");
  expect(h.read("order")).toBe("slowest\na\n");
  expect(model.lastRequest.results[4].text).toMatch(/slowest\n.*a/);
});

test("no event holds the key", async () => {
  const { h, model, hearth, session } = await startSession({ settings: YOLO });
  model.script(call("bash", { command: "env" }));
  model.respond(() => ({ error: { status: 401, message: `invalid key ${API_KEY}` } }));
  expect((await session.send("go")).reason).toContain("hearth login");
  const events = await h.events(session.id);
  expect(ofType(events, "tool.finished")[0].text).toContain("HEARTH=1");
  expect(JSON.stringify(events)).not.toContain(API_KEY);
  await expect(hearth.call("session/create", { cwd: h.project, settings: { apiKey: "x" } })).rejects.toThrow(
    "HEARTH_API_KEY",
  );
});
