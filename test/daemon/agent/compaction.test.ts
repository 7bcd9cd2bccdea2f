import { expect, test } from "vitest";
import { call, ofType, startSession } from "../../support/index.ts";

const TOO_LONG = { error: { status: 400, message: "prompt is too long: 9000 tokens > 8000 maximum" } };
const sizeOf = ({ body }) => JSON.stringify([body.system, body.tools, body.messages]).length / 4;
const wantsSummary = (request) => request.lastText.includes("replaced by your notes");
const filler = (tokens, word = "lorem") => `${`${word} `.repeat(15)}\n`.repeat((tokens * 4) / (15 * word.length + 23));
// The built-in prefix alone would take half of a window this small.
const SMALL = {
  systemPrompt: "You are a test.",
  disableTools: ["bash", "grep", "glob", "edit_file", "write_file", "apply_patch"],
};

/** A model with a window: it refuses what is larger, writes summaries, and otherwise follows `steps`. */
function windowed(model, window, steps) {
  let summaries = 0;
  model.respond((request) => {
    if (sizeOf(request) > window) return TOO_LONG;
    return wantsSummary(request) ? `Notes ${++summaries}.` : steps.shift();
  });
}

async function startSmall(files, settings = {}) {
  const started = await startSession({ files, settings, ...SMALL });
  started.model.script("Hello.");
  await started.session.send("Rename A to B; leave vendor/ alone");
  return { ...started, base: Math.ceil(sizeOf(started.model.lastRequest)) };
}

test.each([
  ["known", true, "limit"],
  ["unknown", false, "overflow"],
])("7k of history and then a 5k result are compacted in an 8k window that is %s", async (_name, isKnown, cause) => {
  const { h, model, session, base } = await startSmall({ old: filler(6500), big: filler(5000, "ipsum") });
  const window = base + 7700;
  if (isKnown) await session.update({ settings: { contextWindow: window, compactAt: 0.95 } });
  windowed(model, window, [call("read_file", { path: "old" }), call("read_file", { path: "big" }), "Done."]);

  expect(await session.send("read both")).toMatchObject({ status: "completed", text: "Done." });
  expect(ofType(await h.events(session.id), "history.compacted")).toMatchObject([{ cause, summary: "Notes 1." }]);
  expect(model.lastRequest.userTexts[0]).toMatch(/leave vendor\/ alone.*read both.*Notes 1\./s);
  const digest = model.requests.findLast(wantsSummary).lastText;
  expect(digest).toMatch(/lorem.*characters are left out.*ipsum/s);
});

test("the user's words and the latest news outlast two compactions and a restart, and the summary is shown", async () => {
  const { h, model, session } = await startSmall({});
  h.write({ "AGENTS.md": "Use tabs." });
  windowed(model, 1e6, ["Fine.", "Also fine.", "Still fine."]);
  await session.send("Über-careful, please 🙂");

  const first = await h.cli(["compact", "the", "schema"]);
  expect(first).toMatchObject({ code: 0, stdout: "Notes 1.\n", stderr: expect.stringContaining("Compacted") });
  expect(model.lastRequest.lastText).toContain("The user adds: the schema");
  expect(model.lastRequest.body.messages.slice(0, 2)).toMatchObject([{ role: "user" }, { role: "assistant" }]);
  expect((await session.compact()).reason).toBe("There is nothing to compact.");

  await session.send("go on");
  expect((await session.compact()).text).toBe("Notes 2.");
  await h.killDaemon();
  await session.send("and now?");
  expect(model.lastRequest.body.messages).toHaveLength(1);
  expect(model.lastRequest.userTexts).toEqual([
    expect.stringMatching(/Rename A to B; leave vendor\/ alone.*Über-careful, please 🙂.*go on.*Notes 2\./su),
    expect.stringContaining("Use tabs."),
    "and now?",
  ]);
});

test("the last rounds stay whole but for their thinking, in the session and in a fork", async () => {
  const { model, session, base } = await startSmall({ old: filler(6000), small: "tiny\n" });
  await session.update({ settings: { contextWindow: base + 20_000 } });
  const thinking = (reply, input = 100) => ({ thinking: "Hm.", ...reply, usage: { input } });
  windowed(model, 1e6, [
    thinking(call("read_file", { path: "old" })),
    thinking(call("read_file", { path: "small" }), base + 17_000),
    thinking(call("list_dir")),
    "Done.",
    "Forked.",
  ]);
  await session.send("read");
  const types = ({ body }) => body.messages.map(({ content }) => content.map(({ type }) => type).join());
  const expected = ["text,text", "tool_use", "tool_result", "thinking,tool_use", "tool_result"];
  expect(types(model.lastRequest)).toEqual(expected);
  expect(model.lastRequest.results[0].text).toContain("tiny");

  await (await session.fork()).send("again");
  expect(types(model.lastRequest).slice(0, 5)).toEqual(expected);
});

test("a summary request that overflows is shrunk step by step, and a failure leaves the history intact", async () => {
  const { h, model, session } = await startSmall({ big: filler(9000) });
  model.script({ thinking: "Hm.", ...call("read_file", { path: "big" }) });
  model.respond(() => TOO_LONG);
  expect(await session.send("read")).toMatchObject({
    status: "stopped",
    reason: expect.stringMatching(/could not be summarised.*larger window/s),
  });
  const sizes = model.requests.filter(wantsSummary).map(sizeOf);
  expect(sizes).toHaveLength(4);
  expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => b - a));
  expect(ofType(await h.events(session.id), "history.compacted")).toEqual([]);

  model.script("Fits now.");
  await session.send("go on");
  expect(model.lastRequest.results[0].text).toContain("lorem");
  expect(JSON.stringify(model.lastRequest.body.messages)).toContain("Hm.");
});

test("a summary that is cut, or is a tool call, is not taken", async () => {
  const { h, model, session } = await startSmall({});
  model.script({ text: "First", ...call("list_dir") }, { text: "Half of the no", stop: "max_tokens" }, "Whole notes.");
  expect((await session.compact()).text).toBe("Whole notes.");
  expect(ofType(await h.events(session.id), "tool.finished")).toEqual([]);
});

test("a reply that ran out of room goes on after one compaction, and a second overflow stops the turn", async () => {
  const { model, session } = await startSmall({ big: filler(9000) });
  const outOfRoom = { text: "The first half", stop: "model_context_window_exceeded" };
  windowed(model, 1e6, [
    call("read_file", { path: "big" }),
    outOfRoom,
    "and the second.",
    call("read_file", { path: "big" }),
    TOO_LONG,
    TOO_LONG,
  ]);
  expect(await session.send("explain")).toMatchObject({ status: "completed", text: "and the second." });
  expect(model.lastRequest.lastText).toContain("Go on from where it stopped");

  expect(await session.send("more")).toMatchObject({
    status: "stopped",
    reason: expect.stringContaining("does not fit"),
  });
  expect(model.requests.filter(wantsSummary)).toHaveLength(2);
});

test("what cannot fit is named before any request, and a later prompt gets past one that was too long", async () => {
  const { h, model, session } = await startSession({
    files: { "AGENTS.md": filler(9000) },
    config: { contextWindow: 8000 },
  });
  const stopped = await h.cli(["run", "hello"]);
  expect(stopped.code).toBe(3);
  expect(stopped.stderr).toMatch(
    /\(8000 tokens\).*system prompt and instructions, about \d+.*shorten the instructions/s,
  );

  await session.update({ settings: { contextWindow: 30_000 } });
  expect((await session.send(filler(40_000))).reason).toMatch(/your messages, about \d+.*shorter prompt/s);
  expect(model.requests).toEqual([]);
  windowed(model, 30_000, ["Better."]);
  expect((await session.send("never mind")).text).toBe("Better.");
});

test("the model can search and read what was compacted away, and is told what is from another session", async () => {
  const { h, hearth, model, session } = await startSmall({ notes: 'the port is "8431" OR so\n' });
  model.script("Noted.", call("read_file", { path: "notes" }), "Read.", "Notes.");
  await (await hearth.createSession({ cwd: h.project })).send("another port, 9999");
  await session.send("read");
  await session.compact();

  model.script(
    call("recall", { query: 'port "OR' }),
    ({ lastResults }) => call("recall", { entry: Number(/#(\d+)/.exec(lastResults[0].text)[1]) }),
    call("recall", { query: "9999" }),
    "8431.",
  );
  await session.send("which port?");
  expect(model.lastRequest.results.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^#\d+ result of read notes: .*8431[^\n]*$/),
    expect.stringContaining('the port is "8431" OR so'),
    expect.stringMatching(/^From earlier sessions.*another port, 9999/s),
  ]);
});

test("the context is broken down by what fills it", async () => {
  const { h, model, session } = await startSmall({ big: filler(9000) });
  model.script(call("read_file", { path: "big" }), { text: "Read.", usage: { input: 49_980 } });
  await session.send("read");
  const [total, largest] = (await h.cli(["session", "context", session.id])).stdout.split("\n");
  expect(total).toBe("50.0k tokens of 1.00M (5%) in claude-opus-5-6");
  expect(largest).toMatch(/^ +\d\.\dk +\d\d% +results of read_file$/);
});
