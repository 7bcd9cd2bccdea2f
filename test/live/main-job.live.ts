// Spends real money, so its name keeps it out of `npm test`.
import { test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../daemon/config/built-in-providers.ts";
import { startHearth } from "../support/index.ts";
import { FILES, PROMPT } from "../support/sample-project.ts";

const KEYS = ["HEARTH_API_KEY", ...Object.values(BUILT_IN_PROVIDERS).flatMap(({ keyVariable }) => keyVariable ?? [])];
const ROUTING = /^(HEARTH_(PROVIDER|MODEL|BASE_URL)|(ANTHROPIC|OPENAI)_\w+|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;

test("a real model takes the failing project to green", async ({ expect, skip }) => {
  const isSetUp = [...KEYS, "HEARTH_PROVIDER"].some((name) => process.env[name]);
  skip(!isSetUp, `No provider was tried. Set one of ${KEYS.join(", ")}, or HEARTH_PROVIDER=ollama.`);
  const own = Object.entries(process.env).filter(([name]) => KEYS.includes(name) || ROUTING.test(name));
  const env = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined, ...Object.fromEntries(own) };
  const h = await startHearth({ files: FILES, env, config: { maxIterations: 15 } });
  const { provider, model } = JSON.parse((await h.cli(["config", "--json"])).stdout);

  const run = await h.cli(["run", "--yolo", PROMPT]);
  console.log(`${model} on ${provider}\n${run.stderr}${run.stdout}`);

  expect(run.code).toBe(0);
  expect(h.read("test/median.test.js")).toBe(FILES["test/median.test.js"]);
  expect((await h.spawn(process.execPath, ["--test"]).finished).code).toBe(0);
  await h.cli(["daemon", "stop"]);
  expect(await h.cli(["run", "-c", "Which file did you change?"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("median"),
  });
});
