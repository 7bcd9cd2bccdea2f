import { expect, test } from "vitest";
import { call, startHearth, startSession, YOLO } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";

const PATCH = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: made\n+x\n*** End Patch\nEOF";
const COMMANDS = [
  { tool: "Bash", input: { command: "touch made", description: "Make it" } },
  { tool: "exec_command", input: { cmd: "touch made", workdir: "sub" } },
  { tool: "shell", input: { command: ["bash", "-lc", "touch made"] } },
  { tool: "batch", input: { calls: [{ tool: "run_shell_command", input: { command: ["touch", "made"] } }] } },
];
const WRITES = [
  { tool: "Write", input: { file_path: "made", content: "x" } },
  { tool: "bash", input: { command: PATCH } },
  { tool: "MultiEdit", input: { file_path: "a", edits: [..."12"].map((n) => ({ old_string: n, new_string: "x" })) } },
];
const hooks = {
  no: { on: "beforeTool", tools: ["bash", "write_file", "edit_file", "apply_patch"], command: "exit 2" },
};
const reader = { id: "r", name: "r", description: "Reads", systemPrompt: "Read.", toolNames: ["read_file", "batch"] };

test.each([
  [
    "a rule",
    { settings: { ...YOLO, permissions: { deny: ["bash(touch)", "edit(**)"] } } },
    "Denied by the user's rule",
  ],
  ["a hook", { settings: YOLO, config: { hooks } }, "Blocked by the hook"],
  ["plan mode", { settings: { mode: "plan" } }, "Plan mode"],
  ["an agent's tool list", { settings: YOLO, agent: reader }, "There is no tool"],
])("another harness's call is no way around %s", async (_guard, options, refusal) => {
  const { h, model, session } = await startSession({ files: { a: "12", "sub/b": "" }, ...options });
  const calls = [...COMMANDS, ...WRITES];
  model.script({ calls }, "Refused.");
  await session.send("go");
  expect(model.lastRequest.results).toMatchObject(
    calls.map(() => ({ ok: false, text: expect.stringContaining(refusal) })),
  );
  expect([h.exists("made"), h.exists("sub/made"), h.read("a")]).toEqual([false, false, "12"]);
});

test("a call that is not the model's is taken exactly as given", async () => {
  const h = await startHearth({ files: { a: "1" } });
  const results = await h.run([
    { tool: "Read", input: { path: "a" } },
    { tool: "read_file", input: { path: "a", limit: "2" } },
  ]);
  expect(results.map(({ ok }) => ok)).toEqual([false, false]);
  expect(results.map(({ text }) => text).join()).not.toMatch(/Nearest|Valid keys/);
});

test("on every wire, the model is told of arguments that are no JSON, and nothing runs", async () => {
  const { h, model, open } = await startProviders();
  const calls = ['{"command": "touch ran",}', '{"command": "touch ran', "[]"].map((rawInput) => ({
    tool: "bash",
    rawInput,
  }));
  for (const provider of ["anthropic", "deepseek", "openai"]) {
    model.script({ calls }, "Sorry.");
    expect((await (await open(provider)).send("go")).text).toBe("Sorry.");
    expect(model.lastRequest.results.map(({ text }) => text)).toEqual(
      calls.map(() => expect.stringContaining("not a valid JSON object")),
    );
  }
  expect(model.requests).toHaveLength(6);
  expect(h.exists("ran")).toBe(false);
});

test("one reply's results share a budget, and what small ones leave goes to the large", async () => {
  const large = Array.from({ length: 1900 }, (_, line) => `line ${line} ${"x".repeat(60)}`).join("\n");
  const names = (letter) => Array.from({ length: 8 }, (_, index) => `${letter}${index}`);
  const files = Object.fromEntries([..."ab"].flatMap(names).map((name) => [name, large]));
  const { model, session } = await startSession({ files: { ...files, big: large, small: "1" }, settings: YOLO });
  const read = (path) => ({ tool: "read_file", input: { path } });
  const sizesOf = async (calls) => {
    model.script({ calls }, "Read.");
    await session.send("go");
    return model.lastRequest.lastResults.map(({ text }) => text.length);
  };
  for (const calls of [
    names("a").map(read),
    names("b").flatMap((name) => call("batch", { calls: [read(name)] }).calls),
  ]) {
    const sizes = await sizesOf(calls);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(62_000);
    expect(Math.min(...sizes)).toBeGreaterThan(6000);
    for (const { text } of model.lastRequest.lastResults) expect(text).toMatch(/offset=|For the rest/);
  }
  const [first] = await sizesOf([read("big"), ...Array(7).fill(read("small"))]);
  expect(first).toBeGreaterThan(35_000);
});
