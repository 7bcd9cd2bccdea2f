import { expect, test } from "vitest";
import { Config } from "../../../daemon/config/config.ts";
import { resolveEndpoint } from "../../../daemon/providers/endpoint.ts";
import { chunk } from "../../support/chat-wire.ts";
import { call, ofType, startHearth, until } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";

const refusal = (message, details = {}, status = 400) => ({ error: { status, message, details } });
const TOO_LARGE = "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 36000";

test.each([
  [
    "anthropic",
    "eager_input_streaming",
    refusal("tools.0.custom.eager_input_streaming: Extra inputs are not permitted"),
  ],
  ["anthropic", "output_config", refusal("output_config: Extra inputs are not permitted")],
  ["openai", '"summary"', refusal("Your organization must be verified to generate reasoning summaries.")],
  ["openai", "prompt_cache_key", refusal("Unknown parameter.", { param: "prompt_cache_key" })],
  ["deepseek", "stream_options", refusal('Unknown name "stream_options": Cannot find field.')],
  ["deepseek", "reasoning_effort", refusal("Unrecognized request argument supplied: reasoning_effort")],
  ["groq", "max_completion_tokens", refusal(TOO_LARGE, { code: "rate_limit_exceeded" }, 413)],
])(
  "when %s refuses %s, it is dropped once, said once, and remembered for that model",
  async (provider, field, error) => {
    const { h, model } = await startProviders();
    const hasField = (request) => JSON.stringify(request.body).includes(field);
    model.respond((request) => (hasField(request) ? error : "Fine."));
    const run = (...flags) => h.cli(["--provider", provider, ...flags, "a task"]);

    expect(await run()).toMatchObject({ code: 0, stdout: "Fine.\n", stderr: expect.stringContaining("now leave out") });
    await h.cli(["daemon", "stop"]);
    expect(await run()).toMatchObject({ code: 0, stderr: expect.not.stringContaining("leave out") });
    expect(await run("-m", `${model.lastRequest.model}-next`)).toMatchObject({ code: 0 });
    expect(model.requests.map(hasField)).toEqual([true, false, false, true, false]);
  },
);

test("a field is not remembered when the request fails without it too", async () => {
  const { model, open } = await startProviders();
  model.script(refusal("Unsupported parameter: 'stream_options'"), refusal("No."), "Fine.");
  expect((await (await open("deepseek")).send("a task")).status).toBe("failed");
  await (await open("deepseek")).send("a task");
  expect(model.lastRequest.body).toHaveProperty("stream_options");
});

test.each([
  "prompt too long; exceeded max context length by 900 tokens",
  "The number of tokens to keep from the initial prompt is greater than the context length",
  "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
  "a wording that nobody has seen",
])("after a 400 with %j, the conversation is compacted and goes on", async (message) => {
  const { h, model, open } = await startProviders();
  const session = await open("deepseek");
  model.script("word ".repeat(2000), refusal(message), "The notes.", "Second answer.");
  await session.send("first");
  expect(await session.send("second")).toMatchObject({ status: "completed", text: "Second answer." });
  expect(ofType(await h.events(session.id), "history.compacted")).toMatchObject([{ summary: "The notes." }]);
});

test("an unknown 400 is tried with one compaction, and then reported in its own words", async () => {
  const { h, model, open } = await startProviders();
  const session = await open("deepseek");
  model.script("word ".repeat(2000));
  model.respond(({ lastText }) => (lastText.includes("your notes") ? "The notes." : refusal("A moon is in the way.")));
  await session.send("first");
  expect(await session.send("second")).toMatchObject({ status: "failed", reason: expect.stringContaining("moon") });
  expect(ofType(await h.events(session.id), "history.compacted")).toHaveLength(1);
});

test("a prompt after a cancelled command keeps the roles alternating", async () => {
  const { h, model, open } = await startProviders();
  const session = await open("deepseek");
  model.script(call("bash", { command: "touch began; sleep 30" }), "Fine.");
  const first = session.send("first");
  await until(() => h.exists("began"));
  await session.cancel();
  await first;
  expect((await session.send("second")).status).toBe("completed");
  const roles = model.lastRequest.body.messages.map(({ role }) => role);
  expect(roles).toEqual(["system", "user", "assistant", "tool", "assistant", "user"]);
});

test("content that comes as a list of parts gives its text and its thinking", async () => {
  const { h, model, open } = await startProviders();
  const session = await open("deepseek");
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
  const events = [chunk({ content: [thinking, { type: "text", text: "Ye" }] }), chunk({ content: "s." }, "stop")];
  model.script({ events });
  await session.send("a task");
  expect(ofType(await h.events(session.id), "assistant.message")[0].blocks).toMatchObject([
    { type: "thinking", text: "Hm." },
    { type: "text", text: "Yes." },
  ]);
});

test.each([
  [{ streamError: { message: "Flagged.", details: { code: "bio_policy" } } }, "Reword the task"],
  [{ streamError: { message: "Flagged.", details: { code: "cyber_policy" } } }, "Reword the task"],
  [refusal(TOO_LARGE, { code: "rate_limit_exceeded" }, 429), "Limit 8000"],
  [{ error: { status: 410, body: { title: "Gone", detail: "It has reached its end of life." } } }, "410: It has"],
])("%j is not retried", async (reply, said) => {
  const { model, open } = await startProviders();
  model.script(reply);
  expect((await (await open("openai")).send("a task")).reason).toContain(said);
  expect(model.requests).toHaveLength(1);
});

test("OpenRouter gets an output limit, and a lower one when the balance is small", async () => {
  const { model, open, notices } = await startProviders();
  const session = await open("openrouter");
  const poor = (tokens) => refusal(`You requested up to 32000 tokens, but can only afford ${tokens}.`, {}, 402);
  model.script(poor(5000), "Fine.", poor(12));
  expect((await session.send("first")).status).toBe("completed");
  expect(await notices(session)).toEqual([expect.stringContaining("only 5000 tokens")]);
  expect(await session.send("second")).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("afford 12"),
  });
  expect(model.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 5000, 32_000]);
});

test.each(["openrouter", "nvidia", "gemini"])(
  "login rejects a wrong key for %s, whose list is public",
  async (name) => {
    const { h, model } = await startProviders();
    model.isListPublic = true;
    model.rejectedKeys.add("wrong-key");
    model.script(
      { error: { status: 400, body: [{ error: { code: 400, message: "Please pass a valid API key" } }] } },
      "Y",
    );
    for (const stdin of ["wrong-key", "malformed-key"]) {
      expect(await h.cli(["login", name], { stdin })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("not saved"),
      });
    }
    expect((await h.cli(["login", name], { stdin: "right-key" })).code).toBe(0);
    expect(model.lastRequest).toMatchObject({ apiKey: "right-key", body: { max_tokens: 16 } });
  },
);

// Endpoints are only resolved here. Nothing is sent to them.
test.each([
  ["https://eu.api.openai.com/v1", "responses"],
  ["https://team.openai.azure.com/openai/v1/", "responses"],
  ["https://team.openai.azure.com/openai/deployments/gpt", "chat"],
  ["https://api.openai.com.example.com/v1", "chat"],
])("OPENAI_BASE_URL=%s speaks %s", async (url, wire) => {
  const h = await startHearth();
  const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: url };
  expect((await resolveEndpoint(new Config(h.home).resolve({ env }).settings, env)).profile.wire).toBe(wire);
});
