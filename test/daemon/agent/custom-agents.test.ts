import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../../client/tui/chat.ts";
import { call, hasTmux, ofType, startHearth, startSession, YOLO } from "../../support/index.ts";

const LISTED = `read_file write_file str_replace apply_patch list_directory search_files search_text code_search search
glob read_subtree get_cwd spawn_agent spawn_agents lookup_agent_info task_completed set_output set_messages
suggest_followups ask_user web_search read_docs run_terminal_command shell write_todos update_plan`.split(/\s/);

const fields = (id, more = {}) => ({ id, name: id, description: `does ${id}`, toolNames: ["read_file"], ...more });
const source = (id, more = {}) => JSON.stringify({ systemPrompt: `You are ${id}.`, ...fields(id, more) });
const markdown = (id, more = {}) => {
  const front = Object.entries(fields(id, more)).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `---\n${front.join("\n")}\n---\nYou are ${id}.\n`;
};

test("modules load once, only with trust and outside the daemon, and a bad one takes no other down", async () => {
  const h = await startHearth({
    files: {
      ".agents/a-exits.js": "process.exit(7);",
      ".agents/broken.ts": "export default {{",
      ".agents/typed.ts": `import type { Agent } from "./types/absent";
        import { appendFileSync } from "node:fs";
        import { prompt } from "./lib/shared.js";
        import data from "./data.json";
        appendFileSync("ran", process.pid + " " + process.env.ANTHROPIC_API_KEY + "\\n");
        const agent: Agent = { ...${source("typed", { canBeSpawned: true })}, systemPrompt: await prompt, ...data };
        export default agent;`,
      ".agents/data.json": '{"model": "claude-haiku-4-5"}',
      ".agents/lib/shared.ts": 'export const prompt: string = "Shared words.";',
      ".agents/index.ts": 'export { default as typed } from "./typed";',
      ".agents/named.mjs": `export const one = ${source("one")}, wrong = ${source("wrong", { toolNames: ["raed"] })};`,
      ".agents/old.cjs": `module.exports = ${source("old")};`,
      ".agents/skills/x/run.js": "throw new Error('a skill');",
      ".agents/README.md": "# Notes",
      ".agents/saved.md": `\uFEFF${markdown("saved").replaceAll("\n", "\r\n")}`,
      ".agents/reviewer.md": markdown("reviewer", { toolNames: ["bash"] }),
    },
  });
  mkdirSync(join(h.userHome, ".agents"), { recursive: true });
  writeFileSync(join(h.userHome, ".agents/mine.ts"), `export default ${source("mine")} as const;`);
  const hearth = await h.connect();
  const list = async () => {
    const { agents, ...rest } = await hearth.call("agents/list", { cwd: h.project });
    return { custom: Object.fromEntries(agents.filter(({ file }) => file).map((each) => [each.id, each])), ...rest };
  };

  const before = await list();
  expect(Object.keys(before.custom)).toEqual(["mine", "saved"]);
  expect(before.custom.saved.systemPrompt).toBe("You are saved.");
  expect(before.problems).toEqual([expect.stringMatching(/reviewer\.md: id: .*built-in/)]);
  await expect(hearth.createSession({ cwd: h.project, agent: "typed" })).rejects.toThrow(
    /no agent typed.*hearth trust/s,
  );
  expect(h.exists("ran")).toBe(false);

  expect((await h.cli(["trust", "--yes"])).stdout).toContain("module typed.ts");
  const after = await list();
  expect(Object.keys(after.custom).sort()).toEqual(["mine", "old", "one", "reviewer", "saved", "typed"]);
  expect(after.problems).toEqual([
    expect.stringMatching(/a-exits\.js: .*code 7/),
    expect.stringMatching(/broken\.ts: .*\(1:\d+\)/),
    expect.stringMatching(/named\.mjs: toolNames\.0: there is no tool raed/),
  ]);

  h.model.respond(() => "Done.");
  expect((await h.cli(["run", "--agent", "typed", "go"])).code).toBe(0);
  expect(h.model.lastRequest).toMatchObject({ model: "claude-haiku-4-5", tools: ["read_file"] });
  expect(h.model.lastRequest.system).toMatch(/^Shared words\./);
  await h.cli(["run", "-c", "--agent", "orchestrator", "go"]);
  expect(h.model.lastRequest.model).not.toBe("claude-haiku-4-5");
  expect(h.model.lastRequest.system).toMatch(/also spawn:\ntyped: does typed(\n\n|$)/);
  await (await hearth.createSession({ cwd: h.project, agent: "typed", settings: { model: "claude-opus-4-1" } })).send(
    "go",
  );
  expect(h.model.lastRequest.model).toBe("claude-opus-4-1");
  expect(h.read("ran")).toMatch(/^\d+ undefined\n$/);
  expect(Number.parseInt(h.read("ran"), 10)).not.toBe(await h.daemonPid());

  h.write({ ".agents/lib/shared.ts": 'export const prompt = "Changed.";' });
  const suspended = await h.cli(["agents"]);
  expect(suspended.stdout).toMatch(/^saved +main only/m);
  expect(suspended.stdout).not.toContain("typed");
  expect(suspended.stderr).toContain("typed.ts loads only after `hearth trust`");
});

test("every tool name of existing definitions resolves, and none costs the default agent anything", async () => {
  const { h, hearth, model, session } = await startSession({
    files: { "a.txt": "milk\n", ".agents/all.md": markdown("all", { toolNames: [...LISTED, "batch"] }) },
  });
  model.script("Hello.");
  await session.send("hi");
  expect(Buffer.byteLength(JSON.stringify(model.lastRequest.body))).toBeLessThan(16_000);
  expect(model.lastRequest.tools).not.toContain("get_cwd");

  const calls = Object.entries({
    str_replace: { path: "a.txt", old_string: "milk", new_string: "tea" },
    batch: { calls: [{ tool: "code_search", input: { pattern: "tea" } }] },
    read_subtree: {},
    get_cwd: {},
    lookup_agent_info: { agent: "thinker" },
    run_terminal_command: { command: "echo ran" },
    set_messages: { messages: [{ role: "user", content: "forget" }] },
    task_completed: {},
  }).map(([tool, input]) => ({ tool, input }));
  model.script(
    { calls },
    { text: "Over.", calls: [{ tool: "suggest_followups", input: { followups: ["Add sugar"] } }, calls.at(-1)] },
  );
  const run = await h.cli(["run", "-y", "--agent", "all", "go"]);
  expect(run).toMatchObject({ code: 0, stdout: "Over.\n", stderr: expect.stringContaining("→ Add sugar") });
  expect(model.lastRequest.tools.toSorted()).toEqual(
    [...LISTED, "batch"].filter((name) => !["web_search", "ask_user"].includes(name)).sort(),
  );
  expect(model.lastRequest.lastResults.map(({ text }) => text)).toEqual(
    ["a.txt", "tea", "tea", h.project, '"canBeSpawned":true', "ran", "Only a sub-agent", "ends"].map((text) =>
      expect.stringContaining(text),
    ),
  );

  const limited = await hearth.createSession({ cwd: h.project, agent: "all", disableTools: ["bash"] });
  model.script(
    { calls: [calls[5], { tool: "str_replace", input: { path: "a.txt", old_string: "tea", new_string: "x" } }] },
    "No.",
  );
  await limited.send("go");
  expect(model.lastRequest.tools).not.toContain("run_terminal_command");
  expect(model.lastRequest.tools).not.toContain("shell");
  expect(model.lastRequest.lastResults.map(({ ok }) => ok)).toEqual([false, false]);
  expect(ofType(await h.events(limited.id), "approval.requested")).toMatchObject([{ tool: "edit_file" }]);

  const searching = await hearth.createSession({ cwd: h.project, agent: "thinker", settings: { webSearch: true } });
  model.script("Hm.");
  await searching.send("go");
  expect(model.lastRequest.tools).toEqual([]);
});

test("a custom sub-agent replaces its history, and hands back data", async () => {
  const { model, session } = await startSession({
    agent: "lead",
    settings: YOLO,
    files: {
      ".agents/lead.md": markdown("lead", { toolNames: ["spawn_agent"] }),
      ".agents/kid.md": markdown("kid", { canBeSpawned: true, toolNames: ["set_messages", "set_output", "get_cwd"] }),
    },
  });
  const messages = ["assistant", "assistant", "user", "assistant"].map((role, n) => ({ role, content: `kept ${n}` }));
  const seen = [];
  const noting = (reply) => (request) => seen.push(JSON.stringify(request.body.messages)) && reply;
  model.script(
    call("spawn_agent", { agent: "kid", prompt: "the long task" }),
    {
      thinking: "Hm.",
      calls: [
        { tool: "set_messages", input: { messages } },
        { tool: "get_cwd", input: {} },
      ],
    },
    noting({ thinking: "So.", ...call("set_output", { output: { count: 3 } }) }),
    noting("Finished."),
    "Three.",
  );
  expect(await session.send("go")).toMatchObject({ status: "completed", text: "Three." });
  expect(model.lastRequest.lastResults[0].text).toContain('{"count":3}');
  for (const sent of seen) expect(sent.match(/kept \d|the long task/g)).toEqual(messages.map(({ content }) => content));
  expect(seen).toHaveLength(2);
});

test("--output-schema prints only output that fits, and fails without any", async () => {
  const schema = { type: "object", properties: { count: { type: "integer", minimum: 1 } }, required: ["count"] };
  const { h, model, session } = await startSession({
    files: { "s.json": `\uFEFF${JSON.stringify(schema)}`, "typo.json": '{"tpye": "string"}', "cut.json": "{" },
  });
  const run = (file) => h.cli(["run", "--output-schema", file, "count"]);

  model.script("Three.", call("set_output", { output: { count: 0 } }), {
    text: "Here.",
    ...call("set_output", { output: { count: 3 } }),
  });
  expect(await run("s.json")).toMatchObject({ code: 0, stdout: '{"count":3}\n' });
  expect(model.lastRequest.userTexts.join()).toContain(JSON.stringify(schema));
  expect(model.lastRequest.lastResults).toMatchObject([
    { ok: false, text: expect.stringContaining("count must be >= 1") },
  ]);

  model.script("Three.", "I said three.");
  expect(await run("s.json")).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("no output") });
  for (const file of ["typo.json", "cut.json", "absent.json"]) {
    expect(await run(file)).toMatchObject({ code: 2, stderr: expect.stringContaining(file) });
  }

  await expect(session.send("go", { outputSchema: { type: "strng" } })).rejects.toThrow("not a usable JSON Schema");
  model.script(call("set_output", { output: false }), "Plain.");
  expect(await session.send("go", { outputSchema: { type: "boolean" } })).toMatchObject({
    status: "completed",
    output: false,
  });
  expect(await session.send("and now?")).not.toHaveProperty("output");
  expect(ofType(await h.events(session.id), "prefix.frozen")).toHaveLength(1);
});

test.skipIf(!hasTmux)("the terminal UI takes --agent, and shows follow-ups", async () => {
  const files = { ".agents/guide.md": markdown("guide", { toolNames: ["suggest_followups"] }) };
  const { model, terminal } = await startChat({ files, args: ["--agent", "guide"] });
  model.script(call("suggest_followups", { followups: ["Add sugar"] }), "Over.");
  terminal.send("go");
  await terminal.waitFor("Over.");
  expect(terminal.screen()).toMatch(/You could ask next:\n +→ Add sugar/);
});
