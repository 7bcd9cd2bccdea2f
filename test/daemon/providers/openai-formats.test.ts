// What holds for both of OpenAI's formats.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openProvider } from "../../../daemon/providers/endpoint.ts";
import { DEFAULT_SETTINGS } from "../../../protocol/settings/settings.ts";
import { call, deferred, ScriptedModel } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const IMAGE = { mediaType: "image/png", data: PIXEL };
const TOUCH = call("write_file", { path: "ran", content: "x" });

describe.each(["chat", "responses"])("%s", (wire) => {
  const start = () => startProviders({}, { own: { wire, model: "m" } });

  /** The provider alone, on the real SDK: a failure's kind is in no event. */
  async function startAlone({ apiKey = "key", profile = {} } = {}) {
    const model = await ScriptedModel.start();
    onTestFinished(() => model.close());
    const endpoint = { provider: "own", baseURL: `${model.url}/v1`, headers: { "x-team": "a" }, env: {} };
    const provider = await openProvider({ ...endpoint, profile: { ...profile, wire }, credential: { apiKey } });
    const deltas = [];
    const complete = (
      reply,
      { settings = {}, messages = [{ role: "user", parts: [{ type: "text", text: "hi" }] }] } = {},
    ) => {
      model.script(reply);
      const prefix = { system: "Be brief.", tools: [], serverSearch: false };
      return provider.complete(
        { purpose: "reply", prefix, messages, settings: { ...DEFAULT_SETTINGS, ...settings } },
        { signal: new AbortController().signal, onDelta: (...delta) => deltas.push(delta.filter(Boolean).join(" ")) },
      );
    };
    return { model, provider, complete, deltas };
  }

  test("a reply streams, and cached tokens are counted apart", async () => {
    const { complete, deltas } = await startAlone();
    const usage = { input: 7, output: 3, cacheRead: 90, cacheWrite: 5 };
    const reply = await complete({ thinking: "Hm.", text: ["a", "é"], ...call("glob", { a: 1 }), usage, model: "m-2" });
    expect(deltas).toEqual([
      "thinking Hm.",
      "text a",
      "text é",
      "tool_input glob",
      'tool_input {"a glob',
      'tool_input ":1} glob',
    ]);
    expect(reply).toMatchObject({ model: "m-2", stop: "end", usage, warnings: [] });
    expect(reply.blocks).toMatchObject([{ text: "Hm." }, { text: "aé" }, { name: "glob", input: { a: 1 } }]);
  });

  test("each failure has the kind that its code or status gives it", async () => {
    const { complete } = await startAlone();
    const coded = (status, code) => ({ status, details: { code } });
    const cases = [
      [{ error: coded(400, "context_length_exceeded") }, "overflow"],
      [{ streamError: coded(400, "context_length_exceeded") }, "overflow"],
      [{ error: { status: 400, type: "exceed_context_size_error" } }, "overflow"],
      [{ error: { status: 400, body: { message: "This model's maximum context length is 8192" } } }, "overflow"],
      [{ error: coded(429, "insufficient_quota") }, "quota"],
      [{ streamError: coded(429, "insufficient_quota") }, "quota"],
      [{ error: { status: 402 } }, "quota"],
      [{ error: { ...coded(429, "rate_limit_exceeded"), message: "Check your quota and billing" } }, "transient"],
      [{ error: { status: 503, body: "<html>" } }, "transient"],
      [{ text: "a", streamError: { status: 500 } }, "transient"],
      [{ error: { status: 401 } }, "auth"],
      [{ error: { status: 403, details: { metadata: { reasons: ["violence"] } } } }, "policy"],
      [{ error: coded(400, "content_filter") }, "policy"],
      [{ error: { status: 400 } }, "invalid"],
      [{ error: { status: 200, details: { code: 402 } } }, "quota"],
      [{ error: { status: 200, body: { choices: [] } } }, "fatal"],
      [{ error: { status: 200, headers: { "content-type": "text/html" } } }, "fatal"],
    ];
    for (const [reply, kind] of cases)
      await expect(complete(reply), JSON.stringify(reply)).rejects.toMatchObject({ kind });
    const limited = complete({ error: { status: 429, message: "Slow down.", headers: { "retry-after": "2" } } });
    await expect(limited).rejects.toMatchObject({
      retryAfterMs: 2000,
      message: expect.stringMatching(/429: Slow down.$/),
    });
  });

  test("silence before the first byte, or after it, fails the attempt and hangs up", async () => {
    const { model, complete } = await startAlone();
    const failure = { kind: "transient", message: expect.stringContaining("went silent") };
    // The clock stands still until the request has arrived.
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const unanswered = complete({ hold: deferred().promise }, { settings: { firstByteSeconds: 0.3 } });
    const { closed } = await model.request(0);
    vi.advanceTimersByTime(300).useRealTimers();
    await expect(unanswered).rejects.toMatchObject(failure);
    await closed;

    const halted = complete({ text: ["a", "b"], hangAfter: 1 }, { settings: { streamIdleSeconds: 0.05 } });
    await expect(halted).rejects.toMatchObject(failure);
    await model.lastRequest.closed;
  });

  test("nothing comes from the process's own environment, and no key is sent where there is none", async () => {
    const ambient = ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "BASE_URL"];
    for (const name of ambient) vi.stubEnv(`OPENAI_${name}`, "ambient");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-extra: ambient");
    onTestFinished(() => vi.unstubAllEnvs());
    const { model, provider, complete } = await startAlone({ apiKey: "" });
    await complete("Hello.");
    expect(JSON.stringify(model.lastRequest.headers)).not.toMatch(/ambient|authorization/);
    expect(model.lastRequest.headers["x-team"]).toBe("a");
    expect(await provider.listModels(new AbortController().signal)).toEqual(model.models);
  });

  test("images go with prompts and results, unless the model takes none", async () => {
    const ids = ["a", "b"];
    const messages = [
      { role: "user", parts: [{ type: "image", image: IMAGE }] },
      { role: "assistant", blocks: ids.map((id) => ({ type: "tool_call", id, name: "read_file", input: {} })) },
      {
        role: "user",
        parts: ids.map((callId) => ({ type: "result", callId, ok: true, text: "png", images: [IMAGE] })),
      },
    ];
    for (const [takesImages, sign] of [
      [true, `data:image/png;base64,${PIXEL}`],
      [false, "does not take images"],
    ]) {
      const { model, complete } = await startAlone({ profile: { takesImages } });
      await complete("A pixel.", { messages });
      const sent = JSON.stringify(model.lastRequest.body);
      expect([sent.split(sign).length - 1, sent.includes(PIXEL)]).toEqual([3, takesImages]);
    }
  });

  test("nothing of a broken, cut, refused or cancelled reply runs, and the session goes on", async () => {
    const { h, model, open } = await start();
    const session = await open("own", { maxRetries: 0 });
    for (const ending of [{ cutAfter: 2 }, { resetAfter: 1 }, { streamError: { message: "Gone." } }]) {
      model.script({ ...TOUCH, ...ending });
      expect((await session.send("go")).status).toBe("failed");
    }

    model.script(
      { ...TOUCH, stop: "refusal", stopDetails: { explanation: "Not this." } },
      { ...TOUCH, stop: "refusal" },
    );
    expect(await session.send("go")).toMatchObject({ status: "stopped", reason: expect.stringContaining("Not this.") });
    expect(await session.send("go")).toMatchObject({ status: "stopped", reason: expect.stringContaining("filter") });

    model.script({ ...TOUCH, hangAfter: 2 });
    const arrival = model.request(model.requests.length);
    const cancelled = session.send("go");
    const { closed } = await arrival;
    await session.cancel();
    await closed;
    expect((await cancelled).status).toBe("cancelled");

    const whole = { id: "same", tool: "write_file", input: { path: "whole", content: "x" } };
    const cut = { id: "same", tool: "write_file", rawInput: '{"path": "ran", "content": "ab' };
    model.script({ calls: [whole, cut], stop: "max_tokens" }, { text: "Half \ud83d", stop: "max_tokens" }, "Fine.");
    expect((await session.send("go")).reason).toContain("output limit");
    expect(model.lastRequest.results).toMatchObject([
      { ok: true },
      { ok: false, text: expect.stringContaining("Split") },
    ]);
    expect((await session.send("half \ud83d")).text).toBe("Fine.");
    expect([h.exists("whole"), h.exists("ran")]).toEqual([true, false]);
  });

  test("an overflow leads to compaction", async () => {
    const { model, open } = await start();
    const session = await open("own");
    const overflow = { error: { status: 400, details: { code: "context_length_exceeded" } } };
    model.script(call("list_dir"), "Empty.", overflow, "The folder was listed.", "Going on.");
    await session.send("look");
    expect((await session.send("more")).status).toBe("completed");
    expect(model.lastRequest.userTexts.join()).toContain("The folder was listed.");
  });
});

test("Responses stores nothing, and gets back encrypted reasoning only for the model that wrote it", async () => {
  const { model, open } = await startProviders({}, { openai: { temperature: 0.2 } });
  const session = await open("openai", { effort: "max" });
  model.script({ thinking: "Look.", text: "Looking.", ...call("list_dir") }, { thinking: [], text: "Empty." });
  await session.send("look");
  const [first, second] = model.requests.map((request) => request.body);
  expect(second).toMatchObject({
    store: false,
    reasoning: { effort: "max" },
    prompt_cache_key: first.prompt_cache_key,
  });
  expect(first.prompt_cache_key).toHaveLength(32);
  expect(second.input.slice(0, first.input.length)).toEqual(first.input);
  expect(second.input.slice(first.input.length)).toMatchObject([
    { type: "reasoning", encrypted_content: expect.any(String) },
    { role: "assistant", content: "Looking.", phase: "commentary" },
    { type: "function_call" },
    { type: "function_call_output" },
  ]);

  for (const [name, effort, temperature] of [
    ["gpt-5-mini", "high", undefined],
    ["gpt-4.1", undefined, 0.2],
  ]) {
    model.script("Yes.");
    await session.update({ settings: { model: name } });
    await session.send("sure?");
    const { body } = model.lastRequest;
    expect([body.reasoning?.effort, body.temperature]).toEqual([effort, temperature]);
    expect(body.input.map((item) => item.type)).not.toContain("reasoning");
  }
});
