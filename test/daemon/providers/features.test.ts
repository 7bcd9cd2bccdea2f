import { expect, test } from "vitest";
import { ofType, startHearth, startSession } from "../../support/index.ts";

const [yes, no] = [{ supported: true }, { supported: false }];

test("a model gets only what it takes, and the server is asked once about an unknown one", async () => {
  const { model, session } = await startSession({
    settings: { effort: "xhigh", maxTokens: 100_000, fallbacks: true, webSearch: true },
  });
  model.models.push("claude-opus-4-5");
  model.descriptions["claude-opus-4-5"] = {
    max_tokens: 32_000,
    allowed_fallback_models: [],
    capabilities: { thinking: { types: { adaptive: no } }, effort: { low: yes, high: yes, xhigh: null, max: no } },
  };
  model.respond(() => "ok");
  const sent = async (name) => {
    expect(await session.send("hi", { settings: { model: name } })).toMatchObject({ status: "completed" });
    const { thinking, output_config, max_tokens, fallbacks } = model.lastRequest.body;
    return [thinking?.type, output_config?.effort, max_tokens, fallbacks];
  };

  expect(await sent("claude-opus-5-6")).toEqual(["adaptive", "xhigh", 100_000, "default"]);
  expect(model.lastRequest.body.tools.at(-1)).not.toHaveProperty("allowed_callers");
  expect(await sent("claude-haiku-4-5")).toEqual([undefined, undefined, 64_000, undefined]);
  expect(model.lastRequest.body.tools.at(-1)).toMatchObject({ name: "web_search", allowed_callers: ["direct"] });
  expect(await sent("claude-sonnet-4-5-20250929")).toEqual([undefined, undefined, 64_000, undefined]);
  for (const _again of [false, true]) {
    expect(await sent("claude-opus-4-5")).toEqual([undefined, "high", 32_000, undefined]);
    expect(await sent("local")).toEqual([undefined, undefined, 100_000, "default"]);
  }
  expect(model.lookups).toEqual(["/v1/models/claude-opus-4-5", "/v1/models/local"]);
});

test("Anthropic hands a refused reply to an allowed fallback, and the user is told", async () => {
  const h = await startHearth({ config: { fallbacks: ["claude-haiku-5-5", "claude-sonnet-5-6"] } });
  h.model.descriptions["claude-opus-5-6"] = { allowed_fallback_models: ["claude-sonnet-5-6"] };
  const [from, to] = [{ model: "claude-opus-5-6" }, { model: "claude-sonnet-5-6" }];
  h.model.script(
    { native: [{ type: "fallback", from, to, trigger: { type: "refusal", category: "cyber" } }], text: "Here." },
    "More.",
  );

  const { code, stdout, stderr } = await h.cli(["a question"]);

  expect({ code, stdout }).toEqual({ code: 0, stdout: "Here.\n" });
  expect(stderr).toContain("claude-opus-5-6 refused (cyber), so claude-sonnet-5-6 went on.");
  expect(h.model.lastRequest.body.fallbacks).toEqual([to]);
  expect(h.model.lastRequest.headers["anthropic-beta"]).toContain("server-side-fallback-2026-07-01");
  expect(await h.cli(["-c", "go on"])).toMatchObject({ code: 0, stdout: "More.\n" });
});

test("on another provider the next model of the list is asked, until none is left", async () => {
  const { h, model, session } = await startSession();
  h.writeConfig({
    provider: "mine",
    fallbacks: ["two", "three"],
    providers: { mine: { baseURL: `${model.url}/v1`, model: "one" } },
  });
  const refusal = { text: "Well", stop: "refusal" };
  model.script(refusal, "Here.", refusal, refusal, refusal);

  expect(await session.send("hi")).toMatchObject({ status: "completed", text: "Here." });
  const events = await h.events(session.id);
  expect(ofType(events, "assistant.withdrawn")).toMatchObject([{ text: "Well" }]);
  expect(ofType(events, "assistant.message")).toMatchObject([{ model: "two" }]);
  expect(ofType(events, "notice").at(-1).text).toMatch(/^one refused.* two went on/);
  expect(await session.send("hi")).toMatchObject({ status: "stopped", reason: expect.stringContaining("refused") });
  expect(model.requests.map((request) => request.model)).toEqual(["one", "two", "one", "two", "three"]);
});

test("an unknown Claude model is compacted ahead of the window that the server reports", async () => {
  const { model, hearth, session } = await startSession({ settings: { model: "claude-next" } });
  model.models.push("claude-next");
  model.descriptions["claude-next"] = { max_input_tokens: 50_000 };
  model.script({ text: "Long. ".repeat(9000), usage: { input: 45_000 } }, "The summary.", "Done.");
  await session.send("Begin");
  expect((await session.send("Go on")).text).toBe("Done.");
  expect(model.lastRequest.userTexts.join()).toContain("The summary.");
  expect(await hearth.call("session/context", { sessionId: session.id })).toMatchObject({ window: 50_000 });
  expect(model.lookups).toEqual(["/v1/models/claude-next"]);
});
