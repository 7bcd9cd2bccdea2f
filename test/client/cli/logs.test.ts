import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { call, startHearth, until } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";

const CLAUDE_ID = "11111111-1111-4111-8111-111111111111";
const CODEX_ID = "22222222-2222-4222-8222-222222222222";
const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const parsed = (text) => text.trim().split("\n").map(JSON.parse);
const time = (year, second) => new Date(Date.UTC(year, 0, 1, 0, 0, second)).toISOString();
const said = (text) => ["assistant", [{ type: "text", text }]];

function claudeLines(cwd, messages, { from = 0, ...fields } = {}) {
  const line = ([type, content, more], index) => ({
    type,
    uuid: `u${from + index}`,
    parentUuid: from + index === 0 ? null : `u${from + index - 1}`,
    sessionId: CLAUDE_ID,
    cwd,
    timestamp: time(2021, from + index),
    message: { role: type, content, ...(type === "assistant" && { id: `m${from + index}`, model: "claude-old" }) },
    ...fields,
    ...more,
  });
  return jsonl(messages.map(line));
}

const TALK = [
  ["user", "Where is the pelican?"],
  ["assistant", [{ type: "tool_use", id: "toolu_1", name: "Agent", input: { prompt: "Look for it" } }]],
  ["user", [{ type: "tool_result", tool_use_id: "toolu_1", content: "On the pier" }]],
  said("It is on the pier."),
];

function codexLog(cwd) {
  const timestamp = time(2020, 0);
  const item = (payload) => ({ timestamp, type: "response_item", payload });
  return jsonl([
    { timestamp, type: "session_meta", payload: { id: CODEX_ID, timestamp, cwd, originator: "x", cli_version: "1" } },
    item({ type: "message", role: "user", content: [{ type: "input_text", text: "Count the walruses" }] }),
    item({ type: "function_call", name: "mcp.count", arguments: "{}", call_id: "c1" }),
    item({ type: "function_call_output", call_id: "c1", output: "seven" }),
    item({ type: "message", role: "assistant", content: [{ type: "output_text", text: "There are seven." }] }),
  ]);
}

const sessionsOf = async (hearth, filter = {}) => (await hearth.call("session/list", filter)).sessions;

test("inspect and audit count a log with no key, and say when a file is no log", async () => {
  const h = await startHearth({ env: { ANTHROPIC_API_KEY: undefined } });
  h.write({
    "logs/a.jsonl": `\ufeff${claudeLines(h.project, TALK)}{"type":"novelty"}\n{"type":"us`.replaceAll("\n", "\r\n"),
    "logs/deep/b.jsonl": codexLog(h.project),
    "logs/data.jsonl": '{"price":3}\n',
  });
  const { stdout } = await h.cli(["inspect", "logs/a.jsonl"]);
  expect(stdout).toMatch(/claude-code.*pelican.*1 prompt, 2 replies.*claude-old 2.*novelty 1.*1 {2}Agent.*line 6/s);
  expect(JSON.parse((await h.cli(["audit", "logs", "--json"])).stdout)).toMatchObject({
    formats: { "claude-code": 1, codex: 1 },
    otherFiles: 1,
    prompts: 2,
    records: { unknown: { novelty: 1 } },
    unreadable: [{ path: h.path("logs/a.jsonl"), line: 6 }],
  });
  expect((await h.cli(["audit", "logs", "--format", "codex"])).stdout).toMatch(/Logs +codex 1\n.*carried over/s);
  const refusal = { code: 1, stdout: "", stderr: expect.stringContaining("is not a session log") };
  expect(await h.cli(["inspect", "logs/data.jsonl"])).toMatchObject(refusal);

  h.write({ "far.jsonl": codexLog(h.path("gone")) });
  expect(await h.cli(["convert", "far.jsonl", "--to", "claude-code", "--place"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("claude --resume"),
    stderr: expect.stringMatching(/\.claude\/projects\/.*-gone\/.*gone is not here/s),
  });

  const agent = await h.connect({ role: "agent" });
  await expect(agent.logs.inspect(h.path("logs/a.jsonl"))).rejects.toMatchObject({ kind: "Forbidden" });
  expect(await sessionsOf(agent)).toEqual([]);
});

test("import is repeatable, follows a log that grows, and keeps what was done in Hearth", async () => {
  const h = await startHearth();
  const folder = h.path("claude/projects/p");
  const log = join(folder, `${CLAUDE_ID}.jsonl`);
  const subAgent = join(folder, CLAUDE_ID, "subagents/agent-a1");
  h.write({
    [log]: claudeLines(h.project, TALK),
    [`${subAgent}.jsonl`]: claudeLines(h.project, [["user", "Look for it"], said("Found")], { isSidechain: true }),
    [`${subAgent}.meta.json`]: '{"toolUseId":"toolu_1"}',
    [join(folder, "broken.jsonl")]: "no log\n",
    [join(h.userHome, `.codex/sessions/2020/01/01/rollout-${CODEX_ID}.jsonl`)]: codexLog("/no/such/folder"),
  });
  const env = { CLAUDE_CONFIG_DIR: h.path("claude") };
  const hearth = await h.connect({ env });
  const outcomes = async () => (await hearth.logs.loadAll()).logs.map(({ outcome }) => outcome).sort();
  const own = await hearth.createSession({ cwd: h.project });

  const stderr = expect.stringContaining("broken.jsonl is not a session log");
  expect(await h.cli(["import"], { env })).toMatchObject({ code: 1, stdout: "3 logs: 2 added, 1 failed.\n", stderr });
  const [newest, claude, codex] = await sessionsOf(hearth);
  expect(newest.sessionId).toBe(own.id);
  expect(claude).toMatchObject({ title: "Where is the pelican?", cwd: h.project, state: "idle", queued: 0 });
  expect([claude.createdAt, claude.updatedAt]).toEqual([Date.parse(time(2021, 0)), Date.parse(time(2021, 3))]);
  expect(await sessionsOf(hearth, { query: "walruses" })).toMatchObject([{ sessionId: codex.sessionId }]);
  expect(await sessionsOf(hearth, { parentId: claude.sessionId })).toMatchObject([{ title: "Look for it" }]);
  expect(await outcomes()).toEqual(["failed", "unchanged", "unchanged"]);

  await hearth.call("session/delete", { sessionId: codex.sessionId });
  await hearth.call("session/update", { sessionId: claude.sessionId, title: "Birds" });
  appendFileSync(log, claudeLines(h.project, [["user", "And the heron?"], said("Gone.")], { from: 4 }));
  expect(await outcomes()).toEqual(["failed", "skipped", "updated"]);
  const updated = await hearth.openSession(claude.sessionId.slice(0, 8));
  expect(await sessionsOf(hearth, { query: "pelican" })).toMatchObject([{ sessionId: updated.id, title: "Birds" }]);

  h.model.script("In the reeds.");
  await updated.send("And the bittern?");
  appendFileSync(log, claudeLines(h.project, [["user", "And the stork?"], said("Flown.")], { from: 6 }));
  expect(await outcomes()).toEqual(["branched", "failed", "skipped"]);
  expect(await sessionsOf(hearth, { query: "bittern" })).toMatchObject([{ sessionId: updated.id }]);
  expect(await sessionsOf(hearth, { query: "stork" })).toHaveLength(1);

  const placed = await h.cli(["convert", updated.id, "--to", "codex", "--place"]);
  expect(placed.stdout).toMatch(/^cd '.*' && codex resume [\da-f-]{36}\n$/);
  expect(await outcomes()).toEqual(["failed", "skipped", "unchanged", "unchanged"]);
  const payload = { type: "message", role: "user", content: [{ type: "input_text", text: "And the ibis?" }] };
  const grown = jsonl([{ timestamp: new Date().toISOString(), type: "response_item", payload }]);
  appendFileSync(/Wrote (.*)/.exec(placed.stderr)[1], grown);
  expect(await outcomes()).toEqual(["branched", "failed", "skipped", "unchanged"]);
});

test("a log resumes on each wire, even when its folder is gone", async () => {
  const { h, model } = await startProviders();
  const hearth = await h.connect();
  h.write({ "claude.jsonl": claudeLines(h.project, TALK), "codex.jsonl": codexLog("/no/such/folder") });
  model.respond(() => "Going on.");
  for (const provider of ["anthropic", "deepseek", "openai"]) {
    const run = await h.cli(["resume", "codex.jsonl", "--provider", provider, "Go on"]);
    expect(run).toMatchObject({ code: 0, stdout: "Going on.\n", stderr: expect.stringContaining("is gone") });
    expect(model.lastRequest.results).toMatchObject([{ text: "seven" }]);

    const session = await hearth.logs.resume(h.path("claude.jsonl"));
    await session.update({ settings: { provider } });
    expect(await session.send("Go on")).toMatchObject({ status: "completed" });
    expect(model.lastRequest.results).toMatchObject([{ text: "On the pier" }]);
  }
  expect(new Set(model.requests.map(({ path }) => path)).size).toBe(3);
  expect(await sessionsOf(hearth)).toHaveLength(2);
});

test("a Hearth log carries every event to another home, and none of its powers", async () => {
  const [h, other] = await Promise.all([startHearth(), startHearth()]);
  const hearth = await h.connect();
  const session = await hearth.createSession({ cwd: h.project, settings: { baseURL: h.model.url } });
  const spawn = call("spawn_agents", { tasks: [{ agent: "thinker", prompt: "Think" }] });
  h.model.script(call("write_file", { path: "a", content: "a" }), spawn, "Thought.", "Done.");
  await session.send("Write it", { onApproval: () => "always" });
  h.model.script(call("bash", { command: "touch b" }));
  for (const text of ["Run it", "Queued"])
    await hearth.call("session/prompt", { sessionId: session.id, text, unattended: "wait" });
  await until(async () => (await session.info()).state === "waiting");
  await session.update({ settings: { autoApprove: false, effort: "low" } });
  const events = await h.events(session.id);

  expect(await h.cli(["convert", session.id, "--to", "hearth", "-o", "s.jsonl"])).toMatchObject({ code: 0 });
  const text = h.read("s.jsonl");
  expect(parsed(text).filter(({ sessionId }) => sessionId === session.id)).toEqual(events);
  expect(await hearth.logs.load(h.path("s.jsonl"))).toMatchObject({ outcome: "unchanged", sessionId: session.id });

  other.write({ "s.jsonl": text.replace('"autoApprove":false', '"autoApprove":true') });
  const there = await other.connect();
  const copy = await there.logs.resume(other.path("s.jsonl"));
  const types = (log) => log.map(({ type, at }) => [type, at]);
  expect(types(await other.events(copy.id)).slice(0, events.length)).toEqual(types(events));
  expect(await copy.info()).toMatchObject({ state: "idle", queued: 0, title: "Write it" });
  expect(await sessionsOf(there, { parentId: copy.id })).toHaveLength(1);
  expect(await there.call("approval/list", {})).toEqual({ approvals: [] });
  await there.call("session/fork", { sessionId: copy.id });
  expect((await there.call("usage/report", {})).total.requests).toBe(0);

  other.model.script(call("write_file", { path: "c", content: "c" }), "Refused.");
  expect(await copy.send("Write more")).toMatchObject({ text: "Refused." });
  expect(h.exists("c")).toBe(false);
  expect(other.model.lastRequest.body.system).toEqual(h.model.requests[0].body.system);

  const faults = {
    "lines are missing": jsonl(parsed(text).slice(0, -3)),
    "a newer Hearth": text.replace('"formatVersion":1', '"formatVersion":2'),
    "line \\d+: text": text.replace('"text":"Queued"', '"text":5'),
  };
  for (const [message, content] of Object.entries(faults)) {
    other.write({ "bad.jsonl": content });
    await expect(there.logs.load(other.path("bad.jsonl"))).rejects.toThrow(new RegExp(message));
    const order = { to: "markdown", out: other.path("bad.md") };
    await expect(there.logs.convert(other.path("bad.jsonl"), order)).rejects.toThrow(new RegExp(message));
  }
  expect(readdirSync(other.project).sort()).toEqual(["bad.jsonl", "s.jsonl"]);
  expect(await sessionsOf(there)).toHaveLength(2);
});

test("convert writes to stdout or a new file, and never over an old one", async () => {
  const h = await startHearth();
  h.write({ "a.jsonl": claudeLines(h.project, TALK), taken: "mine" });
  expect((await h.cli(["convert", "a.jsonl", "--to", "markdown"])).stdout).toMatch(/## User\n\nWhere.*on the pier/s);
  const refusal = { code: 1, stderr: expect.stringContaining("is left alone") };
  expect(await h.cli(["convert", "a.jsonl", "--to", "codex", "-o", "taken"])).toMatchObject(refusal);
  expect(h.read("taken")).toBe("mine");
  await h.cli(["convert", "a.jsonl", "--to", "codex", "-o", "b.jsonl", "--session-id", CODEX_ID]);
  expect(parsed(readFileSync(h.path("b.jsonl"), "utf8"))[0].payload.id).toBe(CODEX_ID);
  expect(await sessionsOf(await h.connect())).toEqual([]);
});

test("an import that is cut short, by the client's end or the daemon's, leaves nothing", async () => {
  const h = await startHearth();
  const long = Array.from({ length: 8000 }, (_, index) => [["user", `Q${index}`], said("word ".repeat(100))]).flat();
  h.write({ "long.jsonl": claudeLines(h.project, long) });
  const hearth = await h.connect();
  const db = new Sqlite(join(h.home, "hearth.db"), { readonly: true });
  const stored = () => db.prepare("SELECT count(*) FROM sessions").pluck().get();

  const cli = h.spawnCli(["resume", "long.jsonl"]);
  await until(() => stored() > 0);
  expect(await sessionsOf(hearth)).toEqual([]);
  cli.child.kill("SIGKILL");
  await until(() => stored() === 0);

  const loading = hearth.logs.load(h.path("long.jsonl")).catch((error) => error.kind);
  await until(() => stored() > 0);
  await h.killDaemon();
  expect(await loading).toBe("Unreachable");
  expect(await sessionsOf(hearth)).toEqual([]);
  await until(() => stored() === 0);
  db.close();
});

test("resume keeps records that have no links, and names the lines of a branch that it leaves out", async () => {
  const h = await startHearth();
  const talk = [["user", "first"], said("one"), ["user", "second"], said("two")];
  const restarted = talk.with(2, ["user", "second", { parentUuid: null }]);
  h.write({
    "flat.jsonl": claudeLines(h.project, talk, { parentUuid: null }),
    "restarted.jsonl": claudeLines(h.project, restarted),
  });
  h.model.respond(() => "Done.");

  const flat = await h.cli(["resume", "flat.jsonl", "third"]);
  expect(flat.stderr).toMatch(/Joined lines of .*flat.jsonl .*: 2, 3, 4\./);
  expect(JSON.stringify(h.model.lastRequest.body.messages)).toMatch(/"first".*"one".*"second".*"two".*"third"/);

  const branched = await h.cli(["resume", "restarted.jsonl", "third"]);
  expect(branched.stderr).toMatch(/Left out 2 lines of .*restarted.jsonl, not on the branch written last: 1, 2\./);
  expect(h.model.lastRequest.userTexts).not.toContain("first");
});

test("convert says that a log has no messages, and leaves no file", async () => {
  const h = await startHearth();
  const meta = { type: "session_meta", timestamp: time(2021, 0), payload: { id: CODEX_ID, cwd: h.project } };
  h.write({ "empty.jsonl": jsonl([meta]) });
  for (const to of ["claude-code", "codex", "hearth", "markdown"]) {
    const { code, stderr } = await h.cli(["convert", "empty.jsonl", "--to", to, "-o", "out"]);
    expect(stderr).toContain(`${h.path("empty.jsonl")} has no messages`);
    expect(code).not.toBe(0);
  }
  expect(readdirSync(h.project)).toEqual(["empty.jsonl"]);
});
