import { expect, test } from "vitest";
import { modelFacts, priceOf } from "../../../daemon/providers/models.ts";
import { dollars } from "../../../protocol/content/money.ts";
import { DEFAULT_SETTINGS } from "../../../protocol/settings/settings.ts";
import { startDaemonWithClock } from "../../support/clock.ts";
import { call, ofType, startHearth, startSession } from "../../support/index.ts";

const USAGE = { input: 1000, output: 2000, cacheRead: 10_000, cacheWrite: 4000 };
/** One dollar of Opus. */
const DOLLAR = { input: 0, output: 50_000 };

test.each([
  ["anthropic", "claude-opus-5-6", {}, 0.066],
  ["anthropic", "claude-opus-5-6", { cacheTtl: "1h" }, 0.078],
  ["anthropic", "claude-sonnet-4-5", {}, 0.051],
  ["anthropic", "claude-sonnet-4-5", { cacheTtl: "1h" }, 0.06],
  ["openai", "gpt-5", {}, 0.0275],
  ["anthropic", "claude-opus-5-6", { prices: { "claude-opus-5-6": { input: 1, output: 2 } } }, 0.02],
  ["ollama", "qwen", { prices: { qwen: { input: 9, output: 9 }, "ollama/qwen": { input: 0, output: 0 } } }, 0],
])("the price of %s's %s with %j", async (provider, model, settings, usd) => {
  const cost = await priceOf({ provider, model, usage: USAGE }, { ...DEFAULT_SETTINGS, ...settings });
  expect(cost).toEqual({ usd: expect.closeTo(usd, 9), knownUsd: expect.closeTo(usd, 9) });
});

test.each([
  ["ollama", "constructor", 0],
  ["groq", "whisper-large-v3", 0],
  ["anthropic", "claude-fable-5-2", 0.128],
])("the price of %s's %s is unknown", async (provider, model, knownUsd) => {
  const cost = await priceOf({ provider, model, usage: USAGE }, { ...DEFAULT_SETTINGS, prices: {} });
  expect(cost).toEqual({ usd: null, knownUsd });
});

test("searches are charged for, windows are known, and small amounts show", async () => {
  for (const model of ["claude-opus-5-6", "claude-sonnet-4-5"]) {
    const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    expect((await priceOf({ provider: "anthropic", model, usage, searches: 3 }, DEFAULT_SETTINGS)).usd).toBe(0.03);
  }
  expect(await modelFacts("openai", "gpt-5", DEFAULT_SETTINGS)).toEqual({ contextWindow: 400_000 });
  expect(await modelFacts("ollama", "qwen", DEFAULT_SETTINGS)).toEqual({});
  expect([0, 0.00042, 0.05, 12.5, -0.012].map(dollars)).toEqual(["$0.00", "$0.00042", "$0.05", "$12.50", "-$0.012"]);
});

test("each request is priced by the model that served it, and an unknown price is never summed as zero", async () => {
  const { h, model, hearth, session } = await startSession();
  expect(await h.cli(["usage"])).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining("No requests") });
  model.script({ ...call("list_dir"), usage: USAGE }, { text: "Hi.", usage: DOLLAR, model: "claude-sonnet-5-6" });
  expect((await h.cli(["run", "-s", session.id, "Hello"])).stderr).toMatch(/ out · \$0\.57 · session \w+\n$/);
  expect((await h.cli(["usage", "--by", "model"])).stdout).toBe(
    [
      "MODEL                        REQUESTS  IN     OUT    CACHED  SAVED   COST",
      "anthropic/claude-sonnet-5-6  1         0      50.0k  -       $0.00   $0.50",
      "anthropic/claude-opus-5-6    1         15.0k  2.0k   66.7%   $0.034  $0.066",
      "Total                        2         15.0k  52.0k  66.7%   $0.034  $0.57\n",
    ].join("\n"),
  );

  model.script({ text: "Hi.", model: "home-made" });
  await session.update({ settings: { sessionBudgetUsd: 5 } });
  const { stderr } = await h.cli(["run", "-s", session.id, "Again"]);
  expect(stderr).toContain("sessionBudgetUsd cannot be enforced");
  expect(stderr).toContain("· cost unknown ·");
  const cost = { usd: null, knownUsd: expect.closeTo(0.566) };
  expect((await hearth.call("session/list", {})).sessions).toMatchObject([{ cost }]);
  expect((await h.cli(["usage"])).stdout).toMatch(/^Total .* \$0\.57 \+ unknown$/m);
  const report = JSON.parse((await h.cli(["usage", "--by", "project", "--json"])).stdout);
  expect(report.groups).toMatchObject([{ key: h.project, total: { requests: 3, cost } }]);
  for (const flags of [
    ["--by", "hour"],
    ["--days", "0"],
  ])
    expect((await h.cli(["usage", ...flags])).code).toBe(2);
});

test("refused and broken replies cost money, and a request that was turned away does not", async () => {
  const { h, model, session } = await startSession();
  const overloaded = { error: { status: 529, headers: { "retry-after": "0" } } };
  const broken = { text: ["a".repeat(400), "b"], cutAfter: 1, usage: { input: 250_000 } };
  model.script(overloaded, broken, { text: "No.", stop: "refusal", usage: DOLLAR });
  expect(await session.send("Hello")).toMatchObject({ status: "stopped", cost: { usd: expect.closeTo(2.002, 6) } });
  expect(ofType(await h.events(session.id), "request.served").map(({ usage }) => usage.estimated)).toEqual([
    true,
    undefined,
  ]);
});

test("a session's budget stops its turn with exit 3, and only the user can raise it", async () => {
  const files = { ".hearth.json": '{ "sessionBudgetUsd": 100 }' };
  const { h, model, session } = await startSession({ files, config: { sessionBudgetUsd: 1.5 } });
  model.respond(() => ({ ...call("list_dir"), usage: DOLLAR }));
  const { code, stderr } = await h.cli(["run", "-s", session.id, "Work"]);
  expect([code, model.requests.length]).toEqual([3, 2]);
  expect(stderr).toContain("This session has cost $2.00, and the budget is $1.50.");

  const agent = await h.connect({ env: { HEARTH: "1" } });
  for (const settings of [{ sessionBudgetUsd: 9 }, { dailyBudgetUsd: 9 }, { prices: {} }, { keepWarmUsd: 9 }])
    await expect(agent.call("session/update", { sessionId: session.id, settings })).rejects.toThrow("An agent may not");

  const wayOn = /`hearth (.*) AMOUNT`/.exec(stderr)[1].split(" ");
  expect((await h.cli([...wayOn, "5"])).code).toBe(0);
  model.script("Done.");
  expect((await session.send("Go on")).status).toBe("completed");
});

test("the day's budget spans sessions, counts a fork once, outlives a deletion, and ends at local midnight", async () => {
  const h = await startHearth({ config: { dailyBudgetUsd: 2 }, env: { TZ: "Asia/Tokyo" } });
  const clock = await startDaemonWithClock(h);
  const HOUR = 3_600_000;
  // To 23:00 in Tokyo, which is 14:00 UTC.
  clock.advance(38 * HOUR - (clock.now() % (24 * HOUR)));
  const today = new Date(clock.now()).toISOString().slice(0, 10);
  h.model.respond(() => ({ text: "Done.", usage: DOLLAR }));
  const hearth = await h.connect();
  const first = await hearth.createSession({ cwd: h.project });
  await first.send("One");
  const fork = await first.fork();
  expect((await fork.info()).cost.usd).toBe(0);
  await hearth.call("session/delete", { sessionId: first.id });
  expect((await fork.send("Two")).status).toBe("completed");

  const { code, stderr } = await h.cli(["run", "Three"]);
  expect([code, h.model.requests.length]).toEqual([3, 2]);
  expect(stderr).toMatch(/Today's sessions have cost \$2\.00.*hearth config set dailyBudgetUsd/);

  clock.advance(2 * HOUR);
  expect((await fork.send("Three")).status).toBe("completed");
  const { groups } = await hearth.call("usage/report", {});
  expect([groups[0].key, ...groups.map(({ total }) => total.cost.usd)]).toEqual([today, 2, 1]);
  expect((await hearth.call("usage/report", { days: 1 })).total.requests).toBe(1);
});
