// The ways in which servers of chat completions differ.
import { expect, test } from "vitest";
import { chunk } from "../../support/chat-wire.ts";
import { call } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";

const FILES = { a: "apple", b: "banana" };
const read = (path, fields) => ({ ...fields, function: { name: "read_file", arguments: JSON.stringify({ path }) } });
const piece = (text, fields) => ({ ...fields, function: { arguments: text } });
const opening = (fields) => ({ ...fields, function: { name: "read_file", arguments: '{"path":' } });
const calling = (...fragments) => ({
  events: [...fragments.map((fragment) => chunk({ tool_calls: [fragment] })), chunk({}, "stop")],
});
const assistantMessages = ({ body }) => body.messages.filter((message) => message.role === "assistant");

test("two calls are two calls with ids of their own, whatever the server does with index and id", async () => {
  const { model, open } = await startProviders({ files: FILES }, { strict: { model: "m", callIdLength: 9 } });
  const session = await open("groq");
  const cases = {
    "one index": calling(read("a", { index: 0, id: "x" }), read("b", { index: 0, id: "y" })),
    "no index, and the ids of the last turn": calling(read("a", { id: "x" }), read("b", { id: "y" })),
    "no index, in pieces": calling(opening({ id: "p" }), piece('"a"}'), opening({ id: "q" }), piece('"b"}')),
    "numbers for ids": calling(read("a", { index: 0, id: 0 }), read("b", { index: 1, id: 1 })),
    "no id": calling(read("a", { index: 0 }), read("b", { index: 1, id: null })),
    "neither index nor id": calling(read("a"), read("b")),
    "one id": calling(read("a", { index: 0, id: "z" }), read("b", { index: 1, id: "z" })),
    "odd ids": calling(read("a", { id: "functions.read_file:0" }), read("b", { id: "x".repeat(90) })),
    interleaved: calling(opening({ index: 0, id: "i" }), opening({ index: 1, id: "j" }), piece('"a"}', { index: 0 }), {
      index: 1,
      id: "j",
      function: { name: "read_file", arguments: '"b"}' },
    }),
    "objects for arguments": calling(
      ...["a", "b"].map((path) => ({ function: { name: "read_file", arguments: { path } } })),
    ),
  };
  for (const [name, reply] of Object.entries(cases)) {
    model.script(reply, "Read.");
    expect((await session.send(name)).status, name).toBe("completed");
    const fruit = Object.values(FILES).map((text) => ({ ok: true, text: expect.stringContaining(text) }));
    expect(model.lastRequest.lastResults, name).toMatchObject(fruit);
  }

  for (const [provider, form] of Object.entries({ anthropic: /^[\w-]+$/, strict: /^[a-z\d]{9}$/ })) {
    model.script("Still here.");
    await session.update({ settings: { provider } });
    await session.send("and?");
    const ids = model.lastRequest.results.map((result) => result.id).filter((id) => form.test(id));
    expect(new Set(ids).size).toBe(20);
  }
});

test("each server gets the fields that its profile names, and no others", async () => {
  const own = { model: "m", temperature: 0.3, streamUsage: false };
  const { model, open } = await startProviders({}, { own, openai: { wire: undefined } });
  const usage = { stream_options: { include_usage: true } };
  const cases = [
    ["own", {}, { temperature: 0.3 }],
    ["own", { maxTokens: 500 }, { temperature: 0.3, max_tokens: 500 }],
    ["own", { contextWindow: 32_000 }, { temperature: 0.3 }],
    ["openai", { model: "qwen3", maxTokens: 500 }, { ...usage, max_tokens: 500 }],
    ["deepseek", { effort: "xhigh" }, { ...usage, reasoning_effort: "high" }],
    ["groq", { effort: "max" }, { ...usage, reasoning_effort: "high", max_completion_tokens: 32_768 }],
    [
      "openrouter",
      {},
      { ...usage, reasoning_effort: "high", max_tokens: 32_000, cache_control: { type: "ephemeral" } },
    ],
    ["ollama", { model: "llama3.2" }, usage],
  ];
  for (const [provider, settings, fields] of cases) {
    model.script({ thinking: "Look.", ...call("list_dir") }, "Empty.");
    await (await open(provider, settings)).send("look");
    const { model: _model, messages, tools, stream, ...rest } = model.lastRequest.body;
    expect(rest, provider).toEqual(fields);
    const [{ reasoning_content }] = assistantMessages(model.lastRequest);
    expect(reasoning_content, provider).toBe(provider === "deepseek" ? "Look." : undefined);
  }
});

test("opaque fields are returned, and another model's calls get the stand-ins that a server demands", async () => {
  const { model, open } = await startProviders({ files: FILES });
  const signed = { google: { thought_signature: "c2ln" } };
  const session = await open("gemini");
  model.script(calling(read("a", { id: "x", extra_content: signed }), read("b", { id: "y" })), "Read.");
  await session.send("read");
  const signatures = () => assistantMessages(model.lastRequest)[0].tool_calls.map((each) => each.extra_content);
  expect(signatures()).toEqual([signed, undefined]);

  const switchTo = async (provider, ...replies) => {
    model.script(...replies, "Here.");
    await session.update({ settings: { provider } });
    await session.send("and?");
  };
  await switchTo("deepseek");
  expect(signatures()).toEqual([undefined, undefined]);
  expect(assistantMessages(model.lastRequest).map((message) => message.reasoning_content)).toEqual(["", ""]);
  await switchTo("gemini");
  expect(signatures()).toEqual([{ google: { thought_signature: "skip_thought_signature_validator" } }, undefined]);

  const detail = { type: "reasoning.text", index: 0 };
  const pieces = [{ text: "Lo" }, { text: "ok." }, { signature: "c2ln" }];
  const native = pieces.map((part) => ({ reasoning: part.text, reasoning_details: [{ ...detail, ...part }] }));
  await switchTo("openrouter", { native, ...call("list_dir") });
  const whole = [{ ...detail, text: "Look.", signature: "c2ln" }];
  expect(assistantMessages(model.lastRequest).at(-1).reasoning_details).toEqual(whole);
});

test("usage is read from a last chunk with no choices, or else estimated, which is said once", async () => {
  const { h, model, open, notices } = await startProviders({ files: FILES });
  const session = await open("deepseek");
  const said = chunk({ content: "Hello." }, "stop");
  const usage = { prompt_tokens: 50, completion_tokens: 2, prompt_cache_hit_tokens: 30 };
  model.script({ events: [said, { usage }] }, calling(read("a")), { events: [said] });
  expect((await session.send("hi")).usage).toMatchObject({ input: 20, output: 2, cacheRead: 30 });
  expect(await notices(session)).toEqual([]);

  await session.send("again");
  expect(await notices(session)).toEqual([expect.stringContaining("estimates")]);
  const last = (await h.events(session.id)).findLast((event) => event.type === "assistant.message");
  expect(last.usage).toMatchObject({ estimated: true, output: 2 });
  expect(last.usage.input).toBeGreaterThan(model.lastRequest.system.length / 4);
});

test("a count far below what was sent is reported as a cut prompt, with the way to raise the window", async () => {
  const { model, open, notices } = await startProviders();
  for (const [usage, expected] of [
    [{ input: 4096 }, [expect.stringMatching(/cut the prompt.*counted 4096.*OLLAMA_CONTEXT_LENGTH/)]],
    [{ input: 4096, cacheRead: 5000 }, []],
  ]) {
    const session = await open("ollama", { model: "m" });
    model.script({ text: "Long.", usage });
    await session.send("word ".repeat(6000));
    expect(await notices(session)).toEqual(expected);
  }
});

test("errors are read in each server's own shape, and nothing of a failed reply runs", async () => {
  const { h, model, open } = await startProviders();
  const session = await open("groq", { maxRetries: 0 });
  const half = chunk({
    tool_calls: [{ index: 0, id: "x", function: { name: "bash", arguments: '{"command":"touch ran' } }],
  });
  const gone = { ...chunk({ content: "" }, "error"), error: { code: 502, message: "Provider disconnected" } };
  const wrapped = [{ error: { code: 400, message: "Unknown name", status: "INVALID_ARGUMENT" } }];
  const upstream = { message: "Provider returned error", details: { metadata: { raw: "No such tool" } } };
  for (const [reply, reason] of [
    [{ events: [": OPENROUTER PROCESSING", half, gone] }, "502: Provider disconnected"],
    [{ error: { status: 400, body: wrapped } }, "400: Unknown name"],
    [{ events: [half, wrapped] }, "400: Unknown name"],
    [{ error: { status: 404, body: { error: "model not found" } } }, "404: model not found"],
    [{ error: { status: 400, ...upstream } }, "No such tool"],
    [{ ...call("bash", { command: "touch ran" }), stop: "insufficient_system_resource" }, "gave up"],
  ]) {
    model.script(reply);
    expect(await session.send("go")).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
  }
  expect(h.exists("ran")).toBe(false);

  const failed = {
    error: { status: 400, message: "Failed to call a function.", details: { code: "tool_use_failed" } },
  };
  const before = model.requests.length;
  model.script(failed, failed, "Recovered.", failed, failed, failed);
  expect((await session.send("go")).text).toBe("Recovered.");
  expect(await session.send("go")).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("Failed to call"),
  });
  expect(model.requests.length - before).toBe(6);
});

test("Ollama is known by its replies at any address, and its OpenAI route is said to cut prompts", async () => {
  const { model, open, notices } = await startProviders({}, { own: { model: "m" } });
  const session = await open("own");
  model.script({ events: [{ ...chunk({ content: "Hi." }, "stop"), system_fingerprint: "fp_ollama" }] });
  await session.send("hello");
  expect(await notices(session)).toContainEqual(expect.stringMatching(/cuts a prompt.*--provider ollama/));
});
