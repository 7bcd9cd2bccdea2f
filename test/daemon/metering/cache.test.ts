import { expect, test } from "vitest";
import { PromptCache } from "../../support/anthropic-cache.ts";
import { startDaemonWithClock } from "../../support/clock.ts";
import { call, nextApproval, ofType, startHearth, startSession, until } from "../../support/index.ts";

const MINUTE = 60_000;
const source = (seed) => Array.from({ length: 60 }, (_, line) => `export const v${seed}_${line} = ${line};`).join("\n");
const FILES = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`f${index}.ts`, source(index)]));
const read = (index) => ({ tool: "read_file", input: { path: `f${index}.ts` } });
const inputOf = ({ usage }) => usage.input + usage.cacheRead + usage.cacheWrite;
const ledgerOf = async (hearth, { id }) => (await hearth.call("usage/report", { sessionId: id })).requests;

async function startWithClock(config = {}) {
  const h = await startHearth({ files: FILES, config });
  const clock = await startDaemonWithClock(h);
  h.model.cache = new PromptCache(clock.now);
  const hearth = await h.connect();
  return { h, clock, hearth, session: await hearth.createSession({ cwd: h.project }) };
}

async function fiftyRounds(disableTools) {
  const { h, model, hearth, session } = await startSession({ files: FILES, disableTools });
  model.cache = new PromptCache();
  for (const first of [0, 25]) {
    const rounds = Array.from({ length: 24 }, (_, index) => ({ thinking: "Next.", calls: [read(first + index)] }));
    model.script(...rounds, "Done.");
    expect((await h.cli(["run", "-s", session.id, "Read on."])).code).toBe(0);
    if (first > 0) break;
    await h.killDaemon();
    h.write({ "new.ts": "" });
  }

  return hearth.call("usage/report", { sessionId: session.id });
}

test("50 rounds with a killed daemon in the middle read 95% from the cache, and pruning costs less still", async () => {
  // Without recall, nothing is pruned.
  const [{ total, requests }, pruned] = await Promise.all([fiftyRounds(["recall"]), fiftyRounds([])]);
  console.info(`Modelled cache hit rate: ${(total.hitRate * 100).toFixed(1)}% of ${inputOf(total)} tokens`);
  expect(requests.map(({ miss }) => miss)).toEqual(["first", ...Array(49).fill(undefined)]);
  expect(total.hitRate).toBeGreaterThanOrEqual(0.95);

  const weighted = ({ usage }) => usage.input + usage.cacheRead * 0.1 + usage.cacheWrite * 1.25;
  console.info(`Input at cache prices: ${weighted(total)} whole, ${weighted(pruned.total)} pruned`);
  expect(new Set(pruned.requests.map(({ miss }) => miss))).toEqual(new Set(["first", "pruned", undefined]));
  expect(weighted(pruned.total)).toBeLessThan(weighted(total));
});

test("a round of 30 calls still hits, and a new session in the project reads the shared prefix", async () => {
  const { h, model, hearth, session } = await startSession({ files: FILES });
  model.cache = new PromptCache();
  const wide = { calls: Array.from({ length: 30 }, (_, index) => read(index)) };
  model.script(wide, wide, "Done.", "Hello.");
  await session.send("Read them all.");
  const [first, second, third] = await ledgerOf(hearth, session);
  expect([second.usage.cacheRead, third.usage.cacheRead]).toEqual([inputOf(first), inputOf(second)]);

  const other = await hearth.createSession({ cwd: h.project });
  await other.send("Something else.");
  const [opening] = await ledgerOf(hearth, other);
  expect(opening).toMatchObject({ prefixHash: first.prefixHash });
  expect(opening.miss).toBeUndefined();
  expect(opening.usage.cacheRead / inputOf(opening)).toBeGreaterThan(0.9);
});

test("each miss is put down to its cause", async () => {
  const { h, clock, hearth, session } = await startWithClock();
  h.model.respond(() => ({ thinking: "Hm.", text: "Fine." }));
  const nextMiss = async () => {
    expect(await session.send("Go on.")).toMatchObject({ status: "completed" });
    return (await ledgerOf(hearth, session)).at(-1).miss;
  };
  expect(await nextMiss()).toBe("first");
  clock.advance(4 * MINUTE);
  expect(await nextMiss()).toBeUndefined();
  clock.advance(6 * MINUTE);
  expect(await nextMiss()).toBe("expired");
  for (const [settings, miss] of [
    [{ model: "claude-sonnet-5-6" }, "model"],
    [{ webSearch: true }, "prefix"],
    [{ effort: "low" }, "effort"],
  ]) {
    await session.update({ settings });
    expect(await nextMiss()).toBe(miss);
    expect(await nextMiss()).toBeUndefined();
  }
  h.model.script({ error: { status: 400 } });
  expect(await nextMiss()).toBe("repaired");

  h.model.script({ calls: [read(0), read(1)] });
  await nextMiss();
  await session.send("Compact.", { compact: true });
  const summary = (await ledgerOf(hearth, session)).at(-1);
  expect([summary.purpose, summary.miss, summary.cost.usd > 0]).toEqual(["summary", undefined, true]);
  expect(await nextMiss()).toBe("compacted");

  h.model.cache.evict();
  const { stderr } = await h.cli(["run", "--verbose", "-s", session.id, "Go on."]);
  expect(stderr).toMatch(/reply by claude-sonnet-5-6 · .* · \$0\.\d+ · cache miss: Hearth knows of no change/);
  const { stdout } = await h.cli(["usage", "--session", session.id]);
  for (const cause of ["had expired", "model changed", "system prompt changed", "was compacted"])
    expect(stdout).toContain(cause);
});

test("cacheTtl 1h outlasts a break, and its writes cost twice the input price", async () => {
  const { h, clock, hearth, session } = await startWithClock({ cacheTtl: "1h" });
  h.model.script("One.", "Two.");
  await session.send("Hello.");
  clock.advance(50 * MINUTE);
  await session.send("I am back.");
  const [first, second] = await ledgerOf(hearth, session);
  expect(first.cost.usd).toBeCloseTo((first.usage.cacheWrite * 8 + 20 * 20) / 1e6, 9);
  expect((first.expiresAt - first.at) / MINUTE).toBeCloseTo(60, 0);
  expect(second.usage.cacheRead).toBe(inputOf(first));
});

test("keep-warm carries the cache through a wait for a person, and stops at the turn's end and at its cap", async () => {
  const { h, clock, hearth, session } = await startWithClock({ keepWarmUsd: 1 });
  const warms = async () => (await ledgerOf(hearth, session)).filter(({ purpose }) => purpose === "warm");
  const waitingTurn = async (settings, whileWaiting) => {
    h.model.script(call("bash", { command: "touch made" }), "Done.");
    const turn = session.send("Make it.", { unattended: "wait", settings });
    const { approvalId } = await nextApproval(hearth);
    await whileWaiting();
    await hearth.call("approval/answer", { approvalId, decision: "allow" });
    return turn;
  };
  const renewal = async () => {
    const before = (await warms()).length;
    clock.advance(4.5 * MINUTE);
    await until(async () => (await warms()).length > before);
  };

  const { cost } = await waitingTurn({}, () => renewal().then(renewal));
  const ledger = await ledgerOf(hearth, session);
  expect(ledger.map(({ purpose, miss }) => miss ?? purpose)).toEqual(["first", "warm", "warm", "reply"]);
  expect(ledger[1].cost.usd).toBeCloseTo((inputOf(ledger[0]) * 0.2) / 1e6, 9);
  expect(cost.usd).toBeCloseTo((await session.info()).cost.usd, 9);

  // This turn ends while its cache is being looked after. Were that to go on, the next wait would renew it too.
  h.model.script({ calls: [read(0)] });
  await session.send("Read.", { settings: { maxIterations: 1 } });
  const room = (inputOf((await ledgerOf(hearth, session)).at(-1)) * 0.2) / 1e6;
  await waitingTurn({ keepWarmUsd: room * 1.9 }, async () => {
    await renewal();
    clock.advance(4.5 * MINUTE);
    const notice = await until(async () => ofType(await h.events(session.id), "notice")[0]);
    expect(notice.text).toContain("would pass keepWarmUsd");
    clock.advance(MINUTE);
  });
  expect(await warms()).toHaveLength(3);
  expect((await ledgerOf(hearth, session)).at(-1).miss).toBe("expired");
});
