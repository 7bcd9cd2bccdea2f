import { expect, test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../../daemon/config/built-in-providers.ts";
import { Config } from "../../../daemon/config/config.ts";
import { resolveEndpoint } from "../../../daemon/providers/endpoint.ts";
import { API_KEY, call, startHearth } from "../../support/index.ts";

const NO_ANTHROPIC = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
const GATEWAY = "http://127.0.0.1:1/gateway";
const { anthropic, openai, groq } = BUILT_IN_PROVIDERS;
const ANTHROPICS = { ANTHROPIC_API_KEY: "a", ANTHROPIC_AUTH_TOKEN: "t", ANTHROPIC_BASE_URL: GATEWAY };
const SAVED = { apiKey: "saved", baseURL: GATEWAY };

// Endpoints are only resolved here. Nothing is sent to them.
test.each([
  [{ OPENAI_API_KEY: "o", ANTHROPIC_API_KEY: "a" }, {}, undefined, ["anthropic", "anthropic", anthropic.baseURL, "a"]],
  [{ OPENAI_API_KEY: "o" }, {}, undefined, ["openai", "responses", openai.baseURL, "o"]],
  [
    { OPENAI_BASE_URL: `${openai.baseURL}/`, OPENAI_API_KEY: "o" },
    {},
    undefined,
    ["openai", "responses", `${openai.baseURL}/`, "o"],
  ],
  [{ OPENAI_BASE_URL: GATEWAY }, {}, undefined, ["openai", "chat", GATEWAY, ""]],
  [{ OPENAI_BASE_URL: GATEWAY, HEARTH_API_KEY: "h" }, {}, undefined, ["openai", "chat", GATEWAY, "h"]],
  [{ OPENAI_API_KEY: "o", HEARTH_API_KEY: "h" }, {}, undefined, ["anthropic", "anthropic", anthropic.baseURL, "h"]],
  [{ GROQ_API_KEY: "g", ANTHROPIC_BASE_URL: GATEWAY }, {}, undefined, ["groq", "chat", groq.baseURL, "g"]],
  [{ ...ANTHROPICS, GROQ_API_KEY: "g" }, SAVED, "groq", ["groq", "chat", groq.baseURL, "g"]],
  [ANTHROPICS, SAVED, "ollama", ["ollama", "chat", "http://127.0.0.1:11434/v1", ""]],
  [ANTHROPICS, SAVED, "groq", /groq.*GROQ_API_KEY/],
  [{ HEARTH_API_KEY: "h", HEARTH_BASE_URL: GATEWAY }, {}, "groq", ["groq", "chat", GATEWAY, "h"]],
  [{ HEARTH_API_KEY: API_KEY }, {}, "groq", /GROQ_API_KEY/],
  [
    { HEARTH_API_KEY: "h", HEARTH_BASE_URL: GATEWAY, GROQ_API_KEY: "g" },
    { provider: "openai" },
    "groq",
    ["groq", "chat", groq.baseURL, "g"],
  ],
  [{ OPENAI_API_KEY: "o", OPENAI_BASE_URL: GATEWAY }, {}, "groq", /GROQ_API_KEY/],
  [
    ANTHROPICS,
    { ...SAVED, providers: { mine: { wire: "anthropic", baseURL: GATEWAY } } },
    "mine",
    ["mine", "anthropic", GATEWAY, ""],
  ],
  [{}, {}, "constructor", /no provider constructor.*anthropic/],
])("%j with config %j and provider %s", async (env, saved, provider, expected) => {
  const h = await startHearth({ config: saved });
  const resolve = async () => {
    const { settings } = new Config(h.home).resolve({ env, chosen: provider && { provider } });
    const endpoint = await resolveEndpoint(settings, env);
    return [endpoint.provider, endpoint.profile.wire ?? "chat", endpoint.baseURL, endpoint.credential.apiKey];
  };
  if (expected instanceof RegExp) await expect(resolve()).rejects.toThrow(expected);
  else expect(await resolve()).toEqual(expected);
});

test("a provider of one's own is set up key by key, masked when shown, and kept from commands and projects", async () => {
  const h = await startHearth({ env: { MINE_KEY: "mine-secret", GROQ_API_KEY: "groq-secret" } });
  const profile = {
    wire: "anthropic",
    baseURL: `${h.model.url}/mine`,
    keyVariable: "MINE_KEY",
    "headers.X-Team": "4711",
  };
  for (const [key, value] of Object.entries({ ...profile, apiKey: "saved-secret" }))
    expect(await h.cli(["config", "set", `providers.mine.${key}`, value])).toMatchObject({ code: 0 });
  expect((await h.cli(["config", "set", "providers.mine.colour", "red"])).stderr).toContain("colour");
  expect((await h.cli(["config", "set", "provider", "mien"])).stderr).toMatch(/no provider mien.*mine/);
  expect((await h.cli(["config", "get", "providers.mine.wire"])).stdout).toBe("anthropic\n");
  expect((await h.cli(["config"])).stdout).not.toMatch(/secret|"4711"/);
  expect((await h.cli(["--provider", "mine", "a question"])).stderr).toContain("mine has no default model");

  h.write({ ".hearth.json": JSON.stringify({ provider: "groq", providers: { mine: { baseURL: GATEWAY } } }) });
  h.model.script(call("bash", { command: "env" }), "Done.");
  const { stderr } = await h.cli(["--provider", "mine", "-m", "big", "-y", "a question"]);

  expect(stderr).toContain("Ignored provider, providers");
  expect(h.model.lastRequest).toMatchObject({
    path: "/mine/v1/messages",
    model: "big",
    apiKey: "mine-secret",
    headers: { "x-team": "4711" },
  });
  expect(h.model.lastRequest.lastResults[0].text).toContain("PATH=");
  expect(h.model.lastRequest.lastResults[0].text).not.toContain("secret");
  const creation = (await h.connect()).call("session/create", { cwd: h.project, settings: { providers: {} } });
  await expect(creation).rejects.toThrow("providers");
});

test("a session keeps its provider when another key turns up, and a change of provider brings its model", async () => {
  const h = await startHearth({ env: NO_ANTHROPIC });
  const mine = { wire: "anthropic", baseURL: `${h.model.url}/mine`, apiKey: "mine", model: "small" };
  h.writeConfig({ providers: { mine } });
  h.model.respond(() => ({ thinking: "Hm.", text: "ok" }));
  const later = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: h.model.url };
  const served = async (flags, env = later) => {
    expect(await h.cli([...flags, "a question"], { env })).toMatchObject({ code: 0 });
    return [h.model.lastRequest.apiKey, h.model.lastRequest.model];
  };

  expect(JSON.parse((await h.cli(["config", "--json"])).stdout)).toMatchObject({ provider: "mine", model: "small" });
  expect(await served([], {})).toEqual(["mine", "small"]);
  expect(await served(["-c"])).toEqual(["mine", "small"]);
  expect(await served(["-c", "-m", "big"])).toEqual(["mine", "big"]);
  expect(await served(["-c", "--provider", "mine"])).toEqual(["mine", "big"]);
  expect(await served(["-c", "--provider", "anthropic"])).toEqual([API_KEY, "claude-opus-5-6"]);
  expect(h.model.lastRequest.body.messages).toHaveLength(9);

  h.writeConfig({ providers: { mine }, model: "claude-sonnet-5-6" });
  expect(await served(["--provider", "mine"])).toEqual(["mine", "small"]);
  expect(await served(["-c", "--provider", "anthropic"])).toEqual([API_KEY, "claude-sonnet-5-6"]);
});
