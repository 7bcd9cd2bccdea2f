import { expect, test } from "vitest";
import { call, deferred, hasTmux, startHearth, startSession, until, untilIdle } from "../../support/index.ts";
import { openChat } from "../tui/chat.ts";

const REFUSED = { error: { status: 404, message: "no such model" } };
const write = (path) => call("write_file", { path, content: "x" });
const listed = async (h, command = "sessions") => JSON.parse((await h.cli([command, "--json"])).stdout);
const outcomes = (sessions) => Object.fromEntries(sessions.map(({ title, outcome }) => [title, outcome]));

/** Runs a turn that nobody follows. */
async function unwatched(h, hearth, text, ...replies) {
  const session = await hearth.createSession({ cwd: h.project, settings: { maxIterations: 1 } });
  h.model.script(...replies);
  await hearth.call("session/prompt", { sessionId: session.id, text });
  await untilIdle(hearth, session.id);
  return session;
}

test("a run says last what was denied, in sub-agents too, and keeps its status and exit code", async () => {
  const { h, model, session } = await startSession();
  const spawn = call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Write b." }] });
  model.script(write("a.txt"), spawn, write("b.txt"), "I could not.", "Nor could I.");
  const { code, stderr } = await h.cli(["run", "write both"]);
  expect(code).toBe(0);
  expect(stderr.trimEnd().split("\n").at(-1)).toMatch(
    /^2 requests denied, with nobody to ask: .*a.txt.*b.txt.*executor/,
  );

  model.script(write("c.txt"), "No.");
  const { stdout } = await h.cli(["run", "-c", "--json", "write another"]);
  const denials = [{ tool: "write_file", summary: expect.stringContaining("c.txt"), by: "unattended" }];
  expect(JSON.parse(stdout.trimEnd().split("\n").at(-1))).toMatchObject({ status: "completed", denials });

  model.script(write("c.txt"), "No.", write("d.txt"), "You said no.");
  expect((await session.send("write")).denials).toEqual(denials);
  expect(await session.send("again", { onApproval: () => "deny" })).not.toHaveProperty("denials");

  const hooks = { no: { on: "beforeTool", command: "if grep -q mine; then exit 2; fi" } };
  h.writeConfig({ hooks, denyPaths: ["key"], permissions: { deny: ["read(.env)"] } });
  const read = (path) => ({ tool: "read_file", input: { path } });
  const bash = (command) => ({ tool: "bash", input: { command } });
  const patch = { tool: "apply_patch", input: { patch: "--- /dev/null\n+++ b/mine\n@@ -0,0 +1 @@\n+x\n" } };
  const batch = { tool: "batch", input: { calls: [read("absent"), read("key")] } };
  model.script(
    { calls: [read(".env"), bash("touch mine"), patch, batch] },
    spawn,
    { calls: [bash("cat .env")] },
    "No.",
    "No.",
  );
  const refused = await h.cli(["run", "--json", "--yolo", "try"]);
  expect(JSON.parse(refused.stdout.trimEnd().split("\n").at(-1)).denials).toEqual([
    { tool: "read_file", summary: "read .env", by: "rule" },
    { tool: "bash", summary: "$ touch mine", by: "hook" },
    { tool: "apply_patch", summary: "patch mine", by: "hook" },
    { tool: "read_file", summary: "read key", by: "rule" },
    { tool: "bash", summary: "$ cat .env", by: "rule", agent: expect.stringMatching(/^executor \w{8}$/) },
  ]);
  expect(refused.stderr).toMatch(
    /^3 requests denied by a rule: read .env; .* · 2 requests blocked by a hook: \$ touch/m,
  );
});

test("each outcome shows, through a restart and any listing, until a person looks", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  h.model.script("Fine.", REFUSED);
  await h.cli(["run", "followed"]);
  await h.cli(["run", "fails"]);
  const done = await unwatched(h, hearth, "done", "Fine.");
  const stops = await unwatched(h, hearth, "stops", call("list_dir"));
  h.model.script({ text: "…", hangAfter: 0 });
  await h.cli(["run", "-d", "killed"]);
  await h.model.request(4);
  await h.killDaemon();

  const all = { followed: undefined, fails: "failed", done: "completed", stops: "stopped", killed: "interrupted" };
  const sessions = await listed(h);
  expect(outcomes(sessions)).toEqual(all);
  expect(sessions.map(({ state }) => state)).toEqual(Array(5).fill("idle"));
  const fails = sessions.find(({ title }) => title === "fails");
  expect(fails.reason).toContain("no such model");
  for (const command of ["sessions", "ps"])
    expect((await h.cli([command])).stdout).toMatch(/ failed .*fails\s.*no such model/);

  await h.events(done.id);
  await h.cli(["session", "turns", done.id]);
  const agent = await h.connect({ role: "agent" });
  await expect(agent.call("session/markSeen", { sessionId: done.id })).rejects.toMatchObject({ kind: "Forbidden" });
  expect(outcomes(await listed(h, "ps"))).toEqual(all);

  h.model.script("Fine.");
  const { stderr } = await h.cli(["run", "-s", stops.id, "go on"]);
  expect(stderr).toMatch(/^Not yet seen in this folder: \w+ interrupted, \w+ stopped, \w+ failed, and 1 more\./);
  expect((await h.cli(["attach", fails.sessionId])).code).toBe(1);
  expect(outcomes(await listed(h))).toEqual({ done: "completed", killed: "interrupted" });
});

test("a queued turn that completes does not cover a failure, and newer sessions do not push it off the board", async () => {
  const { h, hearth, model, session, sessionId } = await startSession();
  const gate = deferred();
  model.script({ ...REFUSED, hold: gate.promise }, "Fine.");
  await hearth.call("session/prompt", { sessionId, text: "first" });
  await hearth.call("session/prompt", { sessionId, text: "second" });
  gate.resolve();
  await untilIdle(hearth, sessionId);
  expect(model.requests).toHaveLength(2);
  expect(await session.info()).toMatchObject({ outcome: "failed" });
  for (let count = 0; count < 30; count++) await hearth.createSession({ cwd: h.project });
  expect((await listed(h, "ps"))[0]).toMatchObject({ sessionId, outcome: "failed" });
});

test("forks, imports, sub-agents and cancelled turns have no outcome, and a rewound turn says so", async () => {
  const { h, hearth, model, session, sessionId } = await startSession();
  model.script(call("spawn_agents", { tasks: [{ agent: "reader", prompt: "Read." }] }), "Read.", "Fine.", REFUSED);
  await session.send("first");
  await session.send("second");
  const fork = await session.fork();
  model.script({ text: "…", hangAfter: 0 });
  expect(await fork.info()).not.toHaveProperty("outcome");
  await hearth.call("session/prompt", { sessionId: fork.id, text: "third" });
  await model.request(4);
  await fork.cancel();
  const unseen = async (filter) => (await hearth.call("session/list", { unseen: true, ...filter })).sessions;
  expect(await unseen({})).toMatchObject([{ sessionId }]);
  expect(await unseen({ parentId: sessionId })).toEqual([]);

  await hearth.logs.save(sessionId, { to: "hearth", out: h.path("log.jsonl") });
  const elsewhere = await (await startHearth()).connect();
  const imported = await elsewhere.openSession((await elsewhere.logs.load(h.path("log.jsonl"))).sessionId);
  expect(await imported.info()).not.toHaveProperty("outcome");

  await hearth.call("session/undo", { sessionId, what: "conversation" });
  expect((await h.cli(["session", "turns", sessionId])).stdout).toMatch(/completed +first\n\w+ +rewound +second/);
});

test.skipIf(!hasTmux)("a chat names the folder's outcomes, and clears those that it shows", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  const session = await unwatched(h, hearth, "fails", REFUSED);
  const terminal = await openChat(h);
  await terminal.waitFor(/Not yet seen in this folder.*\n +\w+ failed · fails · .*no such model/);
  expect(await session.info()).toMatchObject({ outcome: "failed" });
  terminal.send(`/resume ${session.id.slice(0, 8)}`);
  await until(async () => !(await session.info()).outcome);

  h.model.script({ error: { status: 404, message: "still none" } });
  terminal.send("again");
  await terminal.waitFor("still none");
  await until(async () => !(await session.info()).outcome);
});
