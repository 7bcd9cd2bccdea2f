import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, nextApproval, ofType, startSession, untilIdle, YOLO } from "../../support/index.ts";

const spawn = (agent, prompt, more = {}) => call("spawn_agents", { tasks: [{ agent, prompt, ...more }] });
const write = (path) => call("write_file", { path, content: "x" });
const idIn = (model) => /give agent: "(\w{8})".*$/.exec(model.lastRequest.results.at(-1).text)[1];

test("a sub-agent goes on in a later turn, which answers for it through a restart, pays for it and undoes it", async () => {
  const { h, hearth, model, session, sessionId } = await startSession();
  model.script(spawn("executor", "First"), "Did the first.", "Done.");
  await session.send("Begin");
  const id = idIn(model);
  const first = model.requests[1];

  model.script(spawn(id, "Second"), write("two"), "Did the second.", "Done again.");
  await hearth.call("session/prompt", { sessionId, text: "More", unattended: "wait" });
  await nextApproval(hearth);
  await h.killDaemon();
  const { approvals } = await hearth.call("approval/list", { sessionId });
  expect(approvals).toMatchObject([{ agent: `executor ${id}` }]);
  await hearth.call("approval/answer", { approvalId: approvals[0].approvalId, decision: "allow" });
  await untilIdle(hearth, sessionId);
  expect(model.requests[4].userTexts).toEqual(["First", "Second"]);
  expect([model.requests[4].body.system, model.requests[4].body.tools]).toEqual([first.body.system, first.body.tools]);
  expect(model.lastRequest.results.at(-1).text).toContain("executor --- ok\nDid the second.");
  const [one, two, ...others] = ofType(await h.events(sessionId), "agent.finished");
  expect([two.childSessionId, two.usage.output, others]).toEqual([one.childSessionId, 2 * one.usage.output, []]);
  expect(h.exists("two")).toBe(true);
  await hearth.call("session/undo", { sessionId, what: "files" });
  expect(h.exists("two")).toBe(false);

  const twice = call("spawn_agents", { tasks: ["a", "b"].map((prompt) => ({ agent: id, prompt })) });
  model.script(twice, "No.", spawn(id, "Mine"), "No.");
  await (await hearth.openSession(sessionId)).send("Twice");
  expect(model.lastRequest.results.at(-1).text).toContain("one task at a time");
  await (await hearth.createSession({ cwd: h.project })).send("Take another's");
  expect(model.lastRequest.results.at(-1).text).toContain(`${id} cannot be spawned`);

  h.writeConfig({ permissions: { deny: ["tool(spawn_agents:executor)"] } });
  model.script(spawn(id, "Forbidden"), "No.");
  await (await hearth.openSession(sessionId)).send("Against a rule");
  expect(model.lastRequest.results.at(-1)).toMatchObject({ text: expect.stringContaining("spawn_agents:executor") });
});

test("a sub-agent gets a new worktree if its own has gone, and otherwise goes on in it", async () => {
  const { h, model, session } = await startSession({ files: { a: "a" }, settings: YOLO });
  const git = (command) => execSync(command, { cwd: h.project, encoding: "utf8" });
  git("git init -q && git config user.name T && git config user.email t@example.com && git add . && git commit -qm a");
  const apart = { worktree: true };
  model.script(spawn("executor", "Look", apart), "Nothing to do.", "Done.");
  await session.send("Begin");
  const id = idIn(model);
  model.script(
    spawn(id, "One", apart),
    write("one"),
    "One.",
    spawn(id, "Here"),
    spawn(id, "Two", apart),
    write("two"),
    "Two.",
    "Done.",
  );
  await session.send("More");
  const [, , refused, last] = model.lastRequest.results.map(({ text }) => text);
  expect(refused).toContain("needs worktree: true");
  const branch = /on the branch (\S+)\./.exec(last)[1];
  expect([git(`git ls-tree --name-only ${branch}`), h.exists("one")]).toEqual(["a\none\ntwo\n", false]);
});

test("exports keep a family with its follow-ups, import it again, and say what they leave out", async () => {
  const boss = "---\nid: boss\nname: B\ndescription: b\ntoolNames: [spawn_agents]\ncanBeSpawned: true\n---\nLead.";
  const { h, hearth, model, session, sessionId } = await startSession({ files: { ".agents/boss.md": boss } });
  const both = call("spawn_agents", {
    tasks: [
      { agent: "boss", prompt: "Manage" },
      { agent: "reader", prompt: "Read" },
    ],
  });
  const scripts = {
    Begin: [{ thinking: "Hm.", ...both }, () => spawn(idIn(model), "Read more"), "Done."],
    Manage: [spawn("thinker", "Think"), "Managed."],
    Think: ["Thought deeply."],
    Read: ["Read it.", "Read the rest."],
  };
  model.respond(({ userTexts }) => {
    const step = scripts[userTexts[0].split("\n")[0]].shift();
    return typeof step === "function" ? step() : step;
  });
  await session.send("Begin");
  const shapeOf = async (id, events) => {
    const log = await events(id);
    const tasks = await Promise.all(
      ofType(log, "agent.spawned").map(async (task) => [
        task.agent,
        task.prompt,
        await shapeOf(task.childSessionId, events),
      ]),
    );
    return [ofType(log, "user.message").map(({ text }) => text), tasks.sort()];
  };
  const original = await shapeOf(sessionId, (id) => h.events(id));

  const other = (await startSession()).h;
  const there = await other.connect();
  for (const to of ["claude-code", "codex"] as const) {
    const saved = await hearth.logs.save(sessionId, { to, out: h.path(`${to}.jsonl`) });
    expect(saved.leftOut).toEqual(["1 thinking block", "the system prompt and tool definitions"]);
    expect(saved.subAgentFiles.filter((path) => path.endsWith(".jsonl") && existsSync(path))).toHaveLength(3);
    const loaded = await there.call("log/import", { path: saved.path });
    expect(await shapeOf(loaded.sessionId, (id) => other.events(id))).toEqual(original);
    expect((await there.call("session/list", { parentId: loaded.sessionId })).sessions).toHaveLength(3);
  }
  await hearth.logs.save(sessionId, { to: "markdown", out: h.path("talk.md") });
  expect(readFileSync(join(h.project, "talk.md"), "utf8")).toMatch(
    /\n# Sub-agent \d\.1\. thinker: Think\n.*Thought deeply/s,
  );
  expect((await h.cli(["convert", sessionId, "--to", "codex"])).stderr).toContain("sub-agents' logs, which need files");
});
