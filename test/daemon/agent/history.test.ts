import { describe, expect, test } from "vitest";
import { call, ofType, startSession, until, YOLO } from "../../support/index.ts";

const withoutMarks = (value) =>
  JSON.parse(JSON.stringify(value, (key, each) => (key === "cache_control" ? undefined : each)));

describe.each(["cancelled", "interrupted"])("a turn that is %s in the second of three calls", (status) => {
  test("leaves one result for each call", async () => {
    const { h, model, session } = await startSession({ settings: YOLO });
    const commands = ["echo first", "touch started; sleep 30", "touch third"];
    model.script(
      { thinking: "Three steps.", calls: commands.map((command) => ({ tool: "bash", input: { command } })) },
      "Next.",
    );
    const turn = session.send("go");
    await until(() => h.exists("started"));
    await (status === "cancelled" ? session.cancel() : h.killDaemon());
    expect((await turn).status).toBe(status);

    expect((await session.send("and now?")).status).toBe("completed");
    const [first, second, third] = model.lastRequest.results;
    expect(first).toMatchObject({ ok: true, text: expect.stringContaining("first") });
    expect(second).toMatchObject({ ok: false, text: expect.stringMatching(/cancelled|Outcome unknown/i) });
    expect(third).toMatchObject({ ok: false, text: expect.stringContaining("Not started") });
    expect(h.exists("third")).toBe(false);
  });
});

test("a text block with no delta is never sent back", async () => {
  const { model, session } = await startSession();
  model.script({ text: [], ...call("list_dir") }, { text: " \n" }, "Fine.");
  await session.send("look");
  expect(model.lastRequest.body.messages.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
  expect(model.lastRequest.body.messages[1].content.map(({ type }) => type)).toEqual(["tool_use"]);
});

test("thinking that was cut is shown and not replayed", async () => {
  const { h, model, session } = await startSession();
  model.script({ thinking: ["half ", "a ", "thought"], text: "never", cutAfter: 2 }, "Whole.", "Next.");
  expect((await session.send("think")).text).toBe("Whole.");
  await session.send("more");
  expect(ofType(await h.events(session.id), "assistant.withdrawn")).toMatchObject([{ thinking: "half a " }]);
  expect(JSON.stringify(model.lastRequest.body)).not.toContain("half a");
});

test("new instructions, a new file and a restart only append to the request", async () => {
  const { h, model, session } = await startSession({ files: { "AGENTS.md": "Use tabs." } });
  model.script({ thinking: "Hm.", ...call("list_dir") }, { thinking: [], text: "Seen." }, "Noted.", "Still noted.");
  await session.send("look");
  const before = withoutMarks(model.lastRequest.body);
  h.write({ "AGENTS.md": "Use spaces.", "new.txt": "" });
  await h.killDaemon();
  await session.send("again");

  const after = withoutMarks(model.lastRequest.body);
  expect([after.system, after.tools]).toEqual([before.system, before.tools]);
  expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages);
  expect(after.messages[3].content[0]).toMatchObject({ type: "thinking", thinking: "" });
  expect(model.lastRequest.system).toContain("Use tabs.");
  expect(JSON.stringify(after.messages.at(-1))).toContain("Use spaces.");
  await session.send("once more");
  expect(model.lastRequest.userTexts.filter((text) => text.includes("Use spaces."))).toHaveLength(1);
});

test("sessions of one project share a prefix that holds no date or id", async () => {
  const { h, model, hearth, session } = await startSession();
  model.respond(() => "Yes.");
  await session.send("one");
  await (await hearth.createSession({ cwd: h.project })).send("two");
  const [first, second] = model.requests;
  expect([second.body.system, second.body.tools]).toEqual([first.body.system, first.body.tools]);
  expect(first.system.replaceAll(h.scratch, "")).not.toMatch(/\d{4}/);
  expect(first.system).toMatch(/System: \w+\nShell: \w+/);
  expect(JSON.stringify(first.body).length).toBeLessThan(16_000);
});

test("half a surrogate reaches the model from nowhere", async () => {
  const { model, session } = await startSession({ files: { "emoji.txt": `x${"😀".repeat(60_000)}` }, settings: YOLO });
  model.script(
    {
      calls: [
        { tool: "read_file", input: { path: "emoji.txt" } },
        { tool: "bash", input: { command: "cat emoji.txt" } },
      ],
    },
    call("grep", { pattern: "\ud83d" }),
    "Done.",
  );
  expect((await session.send("broken \udc00 prompt, but \\ud800 is only text")).status).toBe("completed");
  expect(model.lastRequest.userTexts[0]).toBe("broken \ufffd prompt, but \\ud800 is only text");
  for (const { text } of model.lastRequest.results.slice(0, 2)) expect(text).not.toContain("\ufffd");
});

test("switching a tool on starts a new prefix and leaves earlier thinking out", async () => {
  const { h, model, session } = await startSession();
  model.script({ thinking: "Old.", text: "One." }, { thinking: "New.", text: "Two." }, "Three.");
  await session.send("one");
  await session.update({ settings: { webSearch: true } });
  await session.send("two");
  await session.send("three");
  expect(model.lastRequest.body.tools.at(-1)).toEqual({ type: "web_search_20260318", name: "web_search", max_uses: 8 });
  expect(JSON.stringify(model.lastRequest.body.messages).match(/"thinking":"[^"]*"/g)).toEqual(['"thinking":"New."']);
  expect(ofType(await h.events(session.id), "prefix.frozen")).toHaveLength(2);
});

test("thinking that the provider refuses is dropped once, for good", async () => {
  const { h, model, session } = await startSession();
  model.script(
    { thinking: "Bound.", text: "One." },
    { error: { status: 400, message: "Invalid signature" } },
    "Two.",
    "Three.",
  );
  await session.send("one");
  expect((await session.send("two")).status).toBe("completed");
  await h.killDaemon();
  await session.send("three");
  expect(JSON.stringify(model.lastRequest.body.messages)).not.toContain("Bound.");
});

test("a refusal that no repair or summary helps keeps the thinking", async () => {
  const { model, session } = await startSession();
  const refused = { error: { status: 400, message: "max_tokens: too large" } };
  model.script({ thinking: "Bound.", text: "One." }, refused, refused, refused, "Three.");
  await session.send("one");
  expect(await session.send("two")).toMatchObject({ status: "failed", reason: expect.stringContaining("max_tokens") });
  await session.send("three");
  expect(JSON.stringify(model.lastRequest.body.messages)).toContain("Bound.");
});

describe("instructions", () => {
  test("are the first of the three names, with the user's own, however they were saved", async () => {
    const files = { "HEARTH.md": "\ufeffFirst é\r\nrule\r\n", "AGENTS.md": "Second", "../state/AGENTS.md": "Mine" };
    const { model, session } = await startSession({ files });
    model.script("Yes.");
    await session.send("hi");
    expect(model.lastRequest.system).toMatch(/Mine[\s\S]*:\n\nFirst é\nrule$/);
    expect(model.lastRequest.system).not.toContain("Second");
  });

  test("of a subfolder follow the root's, and an empty file hides nothing", async () => {
    const files = { ".git/HEAD": "", "HEARTH.md": "\n", "AGENTS.md": "Root rule", "sub/CLAUDE.md": "Inner rule" };
    const { h, model, hearth } = await startSession({ files });
    model.script("Yes.");
    await (await hearth.createSession({ cwd: h.path("sub") })).send("hi");
    expect(model.lastRequest.system).toMatch(/Root rule.*Inner rule$/s);
  });

  test("are cut at 40,000 characters, and both sides are told", async () => {
    const { h, model, session } = await startSession({ files: { "CLAUDE.md": "§".repeat(40_001) } });
    model.script("Yes.");
    await session.send("hi");
    expect(model.lastRequest.system.match(/§/g)).toHaveLength(40_000);
    expect(model.lastRequest.system).toContain("Only the first 40,000");
    expect(ofType(await h.events(session.id), "notice")[0].text).toContain("Only the first 40,000");
  });

  test("come from the repository's root when working in a subfolder", async () => {
    const { h, model, hearth } = await startSession({
      files: { ".git/HEAD": "", "AGENTS.md": "Root rule", "app/x": "" },
    });
    model.script("Yes.");
    await (await hearth.createSession({ cwd: h.path("app") })).send("hi");
    expect(model.lastRequest.system).toContain("Root rule");
  });
});
