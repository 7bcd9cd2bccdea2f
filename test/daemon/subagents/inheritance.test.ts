import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../../client/tui/chat.ts";
import { call, deferred, hasTmux, isAlive, startSession, until, YOLO } from "../../support/index.ts";

const hasBubblewrap = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;
const FLAKY = { command: "node", args: [join(import.meta.dirname, "../extensions/flaky-server.mjs")] };
const spawn = (agent, ...prompts) => call("spawn_agents", { tasks: prompts.map((prompt) => ({ agent, prompt })) });
const calls = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
const bash = (command) => call("bash", { command });
const shell = (command, more = {}) => call("shell", { command, ...more });
const texts = (request) => request.lastResults.map(({ text }) => text);
const agent = (id, tools) => ({
  [`.agents/${id}.md`]: `---\nid: ${id}\nname: ${id}\ndescription: d\ncanBeSpawned: true\ntoolNames: [${tools}]\n---\nWork.\n`,
});

test("a child has what its parent has and no more, by any name, down to the nesting cap", async () => {
  const { h, hearth, model } = await startSession({
    config: { webSearch: true, mcpServers: { flaky: FLAKY }, ops: { mark: { command: "touch marked" } } },
    files: {
      ...agent("runner", "spawn_agent, shell, apply_patch"),
      ...agent("idle", "spawn_agents"),
      ...agent("all", "spawn_agents, batch, run_terminal_command, shell, str_replace, apply_patch, mcp, web_search"),
    },
  });
  const open = (id) => hearth.createSession({ cwd: h.project, agent: id, settings: YOLO });
  const toolsOf = (index) => model.requests[index].tools.toSorted();

  model.script(spawn("all", "one"), spawn("all", "two"), spawn("all", "three"), "Two.", "One.", "Done.");
  await (await open("runner")).send("go");
  expect(toolsOf(1)).toEqual(["apply_patch", "batch", "run_terminal_command", "shell", "spawn_agents"]);
  expect(toolsOf(2)).toEqual(toolsOf(1));
  expect(texts(model.requests[3])).toEqual([expect.stringContaining("nested only 2 deep")]);

  const tries = [
    { tool: "mark", input: {} },
    { tool: "run_terminal_command", input: { command: "touch marked" } },
    { tool: "append", input: { path: "marked", content: "x" } },
    { tool: "mcp", input: { server: "flaky" } },
  ];
  model.script(spawn("all", "try"), calls(...tries.map((each) => call("batch", { calls: [each] }))), "No.", "Done.");
  await (await open("idle")).send("go");
  expect(toolsOf(7)).toEqual(["batch", "spawn_agents"]);
  expect(texts(model.requests[8])).toEqual(tries.map(({ tool }) => expect.stringContaining(`no tool ${tool}`)));
  expect(h.exists("marked")).toBe(false);
});

test("a child is held to the hooks and MCP rules that its lead began with, and its jobs end with its task", async () => {
  const hooks = { guard: { on: "beforeTool", tools: ["bash"], command: "if grep -q locked; then exit 2; fi" } };
  const { h, model, session } = await startSession({
    config: { mcpServers: { flaky: FLAKY } },
    files: { ".hearth.json": JSON.stringify({ hooks }), ...agent("kid", "shell, mcp") },
    settings: { ...YOLO, permissions: { deny: ["mcp(flaky/crash)"] } },
  });
  await h.cli(["trust", "--yes"]);
  const job = shell("echo $$ > pid; echo up; exec sleep 60", { background: true, wait_for: "up" });
  model.script(
    () => {
      h.write({ ".hearth.json": "{}" });
      return spawn("kid", "try");
    },
    calls(
      shell("touch locked"),
      call("mcp", { server: "flaky", tool: "refuse" }),
      call("mcp", { server: "flaky", tool: "crash" }),
      job,
    ),
    "Tried.",
    "Done.",
  );
  await session.send("go");
  expect(model.requests[1].system).toContain("The mcp tool reaches: flaky");
  expect(texts(model.requests[2])).toEqual(
    ["Blocked by the hook guard", "no such row", "rule mcp(flaky/crash)", "running"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  await until(() => !isAlive(Number(h.read("pid"))));
});

test.skipIf(!hasBubblewrap)(
  "sandboxAutoApprove spares the question for confined commands only, a child's too",
  async () => {
    const { h, hearth, model, session } = await startSession({
      settings: { sandbox: true, sandboxAutoApprove: true, permissions: { deny: ["bash(rm)"] } },
    });
    const escaping = "touch made; touch ../user/escaped";
    model.script(
      calls(shell("touch own"), spawn("executor", "try")),
      calls(bash(escaping), bash("rm made"), call("write_file", { path: "w", content: "" })),
      "Tried.",
      "Done.",
    );
    const asked = [];
    const onApproval = ({ tool }) => asked.push(tool) && "deny";
    await session.send("go", { onApproval });
    expect(["own", "made", "../user/escaped", "w"].filter((path) => h.exists(path))).toEqual(["own", "made"]);
    expect(asked).toEqual(["write_file"]);

    await hearth.call("session/update", { sessionId: session.id, settings: { sandbox: false } });
    model.script(bash(escaping), "Done.");
    await session.send("go", { onApproval });
    expect(asked).toEqual(["write_file", "bash"]);
  },
);

test.skipIf(!hasTmux)(
  "the terminal shows sub-agents at work, and A allows those that wait and nothing later",
  async () => {
    const { h, model, terminal } = await startChat();
    const finish = deferred();
    model.respond(({ userTexts: [task], results }) => {
      if (task === "go") return results.length ? "Done." : calls(spawn("executor", "a", "b", "c"), bash("touch later"));
      return results.length ? { text: "Touched.", hold: finish.promise } : bash(`touch ${task}`);
    });
    terminal.send("go");
    const hearth = await h.connect();
    await until(async () => (await hearth.call("approval/list", {})).approvals.length === 3);
    await terminal.waitFor("Allow?");
    terminal.type("y");
    // The first question has these words too, if it was shown before the third had come.
    await terminal.waitFor(/(\? executor \w{8}: .*){2}A all 2 pending/s);
    terminal.type("A");
    await until(() => ["a", "b", "c"].every((name) => h.exists(name)));
    const screen = await terminal.waitFor(/(│ executor \w{8}: \$ touch \w\s+){3}/);
    expect(new Set(screen.match(/│ executor \w{8}/g)).size).toBe(3);
    finish.resolve();
    await terminal.waitFor(/touch later.*Allow\?/s);
    expect(h.exists("later")).toBe(false);
  },
);
