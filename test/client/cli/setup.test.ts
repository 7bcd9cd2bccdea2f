import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { API_KEY, hasTmux, ScriptedModel, startHearth } from "../../support/index.ts";

const NO_KEY = { env: { ANTHROPIC_API_KEY: undefined } };

test("models lists what a provider offers, and login saves a key for one provider", async () => {
  const h = await startHearth();
  h.writeConfig({ providers: { groq: { baseURL: `${h.model.url}/v1` } } });
  expect(await h.cli(["models"])).toMatchObject({ code: 0, stdout: `${h.model.models.join("\n")}\n` });
  expect(await h.cli(["models", "--provider", "groq"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("hearth login groq"),
  });

  h.model.rejectedKeys.add("wrong");
  for (const [provider, stdin, cause] of [
    ["groq", "wrong", "not saved"],
    ["groq", API_KEY, "an Anthropic key"],
    ["grok", "key", "no provider grok"],
  ]) {
    expect(await h.cli(["login", provider], { stdin })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(await h.cli(["login", "groq"], { stdin: "for-groq" })).toMatchObject({ code: 0 });
  expect(await h.cli(["login"], { stdin: "for-anthropic", ...NO_KEY })).toMatchObject({ code: 0 });

  expect(JSON.parse(h.read(h.configPath))).toMatchObject({
    apiKey: "for-anthropic",
    providers: { groq: { apiKey: "for-groq" } },
  });
  const { stdout } = await h.cli(["models", "--provider", "groq", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ provider: "groq", models: h.model.models });
});

test.skipIf(!hasTmux)("the first run lets one pick another provider, then answers", async () => {
  const h = await startHearth(NO_KEY);
  h.writeConfig({ providers: { openai: { baseURL: `${h.model.url}/v1` } } });
  h.model.script("Welcome.");
  const terminal = h.terminal(["a question"]);
  await terminal.waitFor("anthropic API key:");
  terminal.press("Enter");
  await terminal.waitFor("ollama");
  terminal.press("Down", "Enter");
  await terminal.waitFor("openai API key:");
  terminal.type("for-openai\r");

  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).toContain("Welcome.");
  expect(h.model.lastRequest).toMatchObject({ path: "/v1/chat/completions", apiKey: "for-openai" });
});

test("doctor names each fault with its cure, also when the daemon cannot start", async () => {
  const h = await startHearth();
  const problems = async (options = {}) => {
    const { code, stdout } = await h.cli(["doctor", "--json"], options);
    const { ok, checks } = JSON.parse(stdout);
    expect(code).toBe(ok ? 0 : 1);
    return checks
      .filter(({ status }) => status !== "ok")
      .map(({ check, status, detail }) => `${check} ${status}: ${detail}`);
  };
  const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  const { code, stdout } = await h.cli(["doctor"]);
  expect(code).toBe(0);
  expect(stdout.match(/(?<=^✓ )\w+/gm)).toEqual(
    expect.arrayContaining("daemon config key provider database ripgrep parser".split(" ")),
  );
  expect(await problems(NO_KEY)).toEqual(matching(/^key failed.*hearth login/, /^provider skipped/));
  expect(await problems({ env: { HEARTH_MODEL: "typo" } })).toEqual(matching(/^provider warning.*hearth models/));
  const gone = await ScriptedModel.start();
  await gone.close();
  expect(await problems({ env: { ANTHROPIC_BASE_URL: gone.url } })).toEqual(
    matching(/^provider failed.*ECONNREFUSED.*HTTPS_PROXY/),
  );
  h.model.rejectedKeys.add(API_KEY);
  expect(await problems()).toEqual(matching(/^provider failed.*401.*hearth login/));

  await h.cli(["daemon", "stop"]);
  const database = join(h.home, "hearth.db");
  writeFileSync(database, readFileSync(database).fill(0xff, 4096));
  h.writeConfig('{"effort": "huge"}');
  expect(await problems()).toEqual(
    matching(
      /^daemon failed/,
      /^config failed.*effort/,
      /^local skipped/,
      /^key skipped/,
      /^provider skipped/,
      /^database failed.*\.recover/,
      /^trust skipped/,
      /^extensions skipped/,
      /^guard skipped/,
      /^languages skipped/,
      /^sandbox skipped/,
    ),
  );
  expect(h.model.requests).toEqual([]);
});
