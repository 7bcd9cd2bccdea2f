import { expect, test } from "vitest";
import { call, ofType, startHearth, startSession } from "../../support/index.ts";

test("a Claude model is known however a gateway or a cloud spells it", async () => {
  const { model, hearth, session } = await startSession({ settings: { maxTokens: 100_000 } });
  model.respond(() => "ok");
  for (const [name, ...expected] of [
    ["anthropic/claude-haiku-4.5", undefined, 64_000, 200_000],
    ["us.anthropic.claude-haiku-4-5-20251001-v1:0", undefined, 64_000, 200_000],
    ["claude-haiku-4-5@20251001", undefined, 64_000, 200_000],
    ["anthropic/claude-4.5-haiku", undefined, 64_000, 200_000],
    ["claude-opus-4-20250514", undefined, 32_000, 200_000],
    ["anthropic.claude-3-5-haiku-20241022-v1:0", undefined, 8192, 200_000],
    ["anthropic/claude-opus-5.5", "adaptive", 100_000, 1_000_000],
  ]) {
    await hearth.call("session/update", { sessionId: session.id, settings: { model: name } });
    expect(await session.send("hi")).toMatchObject({ status: "completed" });
    const { body } = model.lastRequest;
    const { window } = await hearth.call("session/context", { sessionId: session.id });
    expect([body.model, body.thinking?.type, body.max_tokens, window]).toEqual([name, ...expected]);
  }
});

const keysSent = ({ requests }) => requests.map(({ headers }) => [headers.authorization, headers["x-api-key"]]);

test.each([401, 403])("a gateway that answers a bearer token with %i gets x-api-key from then on", async (status) => {
  const h = await startHearth({ env: { ANTHROPIC_API_KEY: "key" } });
  h.model.respond(({ headers }) => (headers["x-api-key"] ? "In." : { error: { status, body: { message: "No" } } }));
  for (const _again of [false, true]) expect(await h.cli(["hi there"])).toMatchObject({ code: 0, stdout: "In.\n" });
  expect(keysSent(h.model)).toEqual([
    ["Bearer key", undefined],
    [undefined, "key"],
    [undefined, "key"],
  ]);
});

test.each([
  ["no key", {}, [undefined, undefined]],
  ["a key", { apiKey: "key" }, ["Bearer key", undefined]],
  ["a key and its own token", { apiKey: "key", headers: { Authorization: "Bearer own" } }, ["Bearer own", "key"]],
])("a server with %s gets just that", async (_name, own, expected) => {
  const { h, model, session } = await startSession();
  h.writeConfig({
    provider: "mine",
    providers: { mine: { wire: "anthropic", baseURL: model.url, model: "m", ...own } },
  });
  model.script("In.");
  expect(await session.send("hi")).toMatchObject({ text: "In." });
  expect(keysSent(model)).toEqual([expected]);
});

const CODE = { type: "server_tool_use", id: "srvtoolu_1", name: "code_execution", input: { code: "search()" } };
const CODE_RESULT = { type: "code_execution_tool_result", tool_use_id: CODE.id, content: {} };
const container = (ms) => ({ id: "container_1", expires_at: new Date(Date.now() + ms).toISOString() });

test("a search's container goes back after a pause, a tool round and a restart, until it expires", async () => {
  const h = await startHearth({ config: { webSearch: true } });
  h.model.script(
    { native: [CODE], stop: "pause_turn", container: container(3_600_000) },
    call("list_dir"),
    { native: [CODE_RESULT], text: "Found." },
    { text: "More.", container: container(-1) },
    "Last.",
  );
  expect(await h.cli(["search it"])).toMatchObject({ code: 0, stdout: "Found.\n" });
  await h.killDaemon();
  for (const _again of [false, true]) expect(await h.cli(["-c", "go on"])).toMatchObject({ code: 0 });
  const id = "container_1";
  expect(h.model.requests.map(({ body }) => body.container)).toEqual([undefined, id, id, id, undefined]);
});

test("a turn goes on without a search whose container expired half way", async () => {
  const { model, session } = await startSession({ settings: { webSearch: true } });
  model.script({ native: [CODE], ...call("list_dir"), container: container(-1) }, "Done.");
  expect(await session.send("search it")).toMatchObject({ status: "completed", text: "Done." });
  expect(model.takeRefusals()).toEqual([expect.stringContaining("container_id is required")]);
});

const pass = (type, model, input_tokens, output_tokens) => ({ type, model, input_tokens, output_tokens });

test.each([
  ["cyber", 1000, [4.02, 2.01]],
  ["bio", 0, [4, 2.01]],
  ["cyber", 0, [2.01]],
])("an attempt refused for %s after %i tokens is charged as Anthropic does", async (category, output, costs) => {
  const { h, model, session } = await startSession({ settings: { fallbacks: true } });
  const [from, to] = [{ model: "claude-opus-5-6" }, { model: "claude-sonnet-5-6" }];
  model.script({
    native: [{ type: "fallback", from, to, trigger: { type: "refusal", category } }],
    text: "Here.",
    usage: { input: 1e6, output: 1000 },
    iterations: [pass("message", from.model, 1e6, output), pass("fallback_message", to.model, 1e6, 1000)],
  });
  await session.send("hi");
  expect(ofType(await h.events(session.id), "request.served").map(({ cost }) => cost.usd)).toEqual(costs);
});

test("the context is that of the last pass, and the cost that of all", async () => {
  const { model, hearth, session } = await startSession();
  const passes = [290_000, 300_000, 310_000].map((input) => pass("message", null, input, 100));
  const iterations = [...passes, pass("compaction", undefined, 100_000, 0)];
  model.script({ text: "Found.", usage: { input: 900_000, output: 300 }, iterations }, "More.");
  expect((await session.send("hi")).cost.usd).toBeCloseTo(4.006, 6);
  expect(await hearth.call("session/context", { sessionId: session.id })).toMatchObject({ used: 310_100 });
  expect(await session.send("go on")).toMatchObject({ text: "More." });
});

const NOTED = { thinking: "", note: "Looking at the folder.", ...call("list_dir") };

test("a progress note is shown like text between calls, and goes back as signed thinking", async () => {
  const h = await startHearth();
  h.model.script({ ...NOTED, text: "Well." }, { thinking: "Reasoning.", text: "Empty." });
  const { stdout, stderr } = await h.cli(["look around"]);
  expect(stdout).toBe("Empty.\n");
  expect(stderr).toContain("Well.\n\nLooking at the folder.\n");
  expect(stderr).not.toContain("Reasoning.");
  const { thinking, messages } = h.model.lastRequest.body;
  expect(thinking.display).toBe("updates");
  expect(messages[1].content[2]).toEqual({ type: "thinking", thinking: NOTED.note, signature: expect.any(String) });
});

test("a note streams as text, and is no part of the answer", async () => {
  const { model, session } = await startSession();
  model.script(NOTED, "Empty.");
  const streamed = { text: "", thinking: "", tool_input: "" };
  const { text } = await session.send("look", { onDelta: (delta) => (streamed[delta.kind] += delta.text) });
  expect(streamed).toMatchObject({ text: "Looking at the folder.\n\nEmpty.", thinking: "" });
  expect(text).toBe("Empty.");
});

test.each([[["--thinking"]], [["-m", "claude-haiku-5-5"]]])("with %j, summaries are asked for", async (flags) => {
  const h = await startHearth();
  h.model.script("ok");
  await h.cli([...flags, "hi there"]);
  expect(h.model.lastRequest.body.thinking.display).toBe("summarized");
  expect(h.model.lastRequest.headers).not.toHaveProperty("anthropic-beta");
});

test("a gateway that refuses progress notes is asked for them once, and the user is told", async () => {
  const h = await startHearth();
  const error = { status: 400, message: "thinking.adaptive.display: Input should be 'summarized' or 'omitted'" };
  h.model.script({ error }, NOTED, "Empty.");
  const { code, stderr } = await h.cli(["look around"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("only with --thinking")]);
  expect(h.model.requests.map(({ body }) => body.thinking.display)).toEqual(["updates", "summarized", "summarized"]);
});

test("a gateway that refuses eager_input_streaming gets it once", async () => {
  const h = await startHearth();
  const error = { status: 400, message: "tools.0.custom.eager_input_streaming: Extra inputs are not permitted" };
  h.model.respond(({ body }) => (body.tools[0].eager_input_streaming ? { error } : "In."));
  for (const _again of [false, true]) expect(await h.cli(["hi there"])).toMatchObject({ code: 0, stdout: "In.\n" });
  expect(h.model.requests).toHaveLength(3);
});

test("a refusal for want of data retention names another model, and nothing is repaired", async () => {
  const { model, session } = await startSession();
  const message = "In order to access this model, your organization or workspace must have data retention enabled.";
  model.script({ thinking: "Hm.", text: "One." }, { error: { status: 400, message } });
  await session.send("hi");
  const reason = expect.stringContaining("--model claude-opus-5-5");
  expect(await session.send("again")).toMatchObject({ status: "failed", reason });
  expect(model.requests).toHaveLength(2);
});

test.each([
  { error: { code: 400, type: "exceed_context_size_error", message: "Try increasing it" } },
  { error: "prompt too long; exceeded max context length by 900 tokens" },
  { type: "error", error: { type: "invalid_request_error", message: "the input length exceeds the context length" } },
  { message: "Input is too long for requested model." },
])("%j is an overflow, which compacts", async (body) => {
  const { model, session } = await startSession();
  model.script("Long. ".repeat(9000), { error: { status: 400, body } }, "The summary.", "Done.");
  await session.send("Begin");
  expect(await session.send("Go on")).toMatchObject({ status: "completed", text: "Done." });
  expect(model.lastRequest.userTexts.join()).toContain("The summary.");
});

test("thinking with an empty signature is not sent back, and missing usage is estimated", async () => {
  const { h, model, session } = await startSession({ settings: { model: "local" } });
  const events = [
    { type: "message_start", message: { model: "local", content: [] } },
    { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Hm." } },
    { type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: "" } },
    { type: "content_block_start", index: 1, content_block: { type: "tool_use", id: "a", name: "list_dir" } },
    { type: "message_delta", delta: { stop_reason: "tool_use" } },
    { type: "message_stop" },
  ];
  model.script({ events }, "Done.");
  expect(await session.send("hi")).toMatchObject({ status: "completed", text: "Done." });
  expect(model.lastRequest.body.messages[1].content).toMatchObject([{ type: "tool_use", input: {} }]);
  const [{ usage }] = ofType(await h.events(session.id), "request.served");
  expect([usage.estimated, usage.input > 0]).toEqual([true, true]);
});
