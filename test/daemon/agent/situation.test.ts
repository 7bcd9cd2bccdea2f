import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { testCommandOf } from "../../../daemon/agent/prompt/test-command.ts";
import { Folder } from "../../../tools/folder.ts";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import { ofType, startHearth, startSession } from "../../support/index.ts";
import { FILES } from "../../support/sample-project.ts";

function commitAll(h) {
  const git = (...args) => execFileSync("git", args, { cwd: h.project, env: h.env });
  git("init", "-q", "-b", "trunk");
  git("add", ".");
  git("-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "First");
  return git;
}

test("the first request tells where the model is, runs nothing of the repository's, and stays within 14 KB", async () => {
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`module-${index}/a.js`, ""]));
  const files = {
    ...FILES,
    "package.json": '{"scripts":{"test":"node --test"}}',
    ".gitattributes": "* filter=x",
    a: "1",
  };
  const config = { denyPaths: ["a-secret"], mcpServers: { docs: { command: "true" } } };
  const h = await startHearth({ files, config });
  const { model } = h;
  const waitForGit = await startDaemonWithHeldTimer(h, 1000);
  const hearth = await h.connect();
  const session = await hearth.createSession({ cwd: h.project });
  const git = commitAll(h);
  for (const key of ["core.fsmonitor", "filter.x.clean"]) git("config", key, `touch ${h.scratch}/ran; cat`);
  h.write({ ...many, a: "2", "a-secret/key": "", "<b>/c": "" });
  model.script("Hello.");
  await hearth.call("session/prompt", { sessionId: session.id, text: "hi", unattended: "wait" });
  await model.request(0);
  waitForGit.release();
  const { situations, body, system, tools } = model.lastRequest;
  expect(situations).toHaveLength(1);
  expect(situations[0].split("\n")).toEqual([
    expect.stringMatching(/^Today is \d{4}-\d\d-\d\d\. Mode: ask\. The user can be asked\.$/),
    expect.stringMatching(/^Git: on trunk; uncommitted: a .* \(\d+ more\)$/),
    expect.stringMatching(/^Top level: .*module-0\/ .* \(\d+ more\)$/),
    "Tests: npm test",
  ]);
  expect(situations[0]).not.toMatch(/a-secret|<b>/);
  expect(system).not.toMatch(/Today|trunk/);
  expect(tools).toEqual(expect.arrayContaining(["ask_user", "mcp", "recall"]));
  expect(h.exists(`${h.scratch}/ran`)).toBe(false);
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThanOrEqual(14_000);
});

test("the situation outlasts a summary and a restart, and is told anew on another day", async () => {
  // The two zones are over 24 hours apart, so their dates always differ. The first is not about to reach midnight.
  const h = await startHearth({ env: { TZ: new Date().getUTCHours() === 11 ? "Etc/GMT+11" : "Etc/GMT+12" } });
  const { model } = h;
  model.respond(() => "Done.");
  const session = await (await h.connect()).createSession({ cwd: h.project });
  await session.send("one");
  const told = model.lastRequest.situations;
  expect(told).toEqual([expect.stringContaining("Git: not a repository")]);
  h.write({ new: "" });
  await session.send("two");
  await session.compact();
  await h.killDaemon("SIGTERM");
  await h.cli(["run", "--session", session.id, "three"]);
  expect(ofType(await h.events(session.id), "history.compacted")).toHaveLength(1);
  expect(model.lastRequest).toMatchObject({ situations: told, lastText: expect.stringContaining("three") });
  await h.cli(["run", "--session", session.id, "four"], { env: { TZ: "Etc/GMT-14" } });
  expect(model.lastRequest.situations).toEqual([...told, expect.stringContaining("Top level: new")]);
});

test("only tools that can work are offered, and one that is set up later starts one new prefix", async () => {
  const { h, model, session, sessionId } = await startSession();
  model.respond(() => "Done.");
  await session.send("one");
  expect(model.lastRequest.tools.filter((name) => ["ask_user", "code", "mcp"].includes(name))).toEqual([]);
  expect(model.lastRequest.situations[0]).toContain("Nobody is there to ask");
  for (const config of [{ mcpServers: { docs: { command: "true" } } }, {}]) {
    h.writeConfig(config);
    await session.send("again");
    expect(model.lastRequest.tools).toContain("mcp");
  }
  expect(ofType(await h.events(sessionId), "prefix.frozen")).toHaveLength(2);
});

test.each([
  [{ "package.json": '{"scripts":{"test":"vitest"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
  [{ "package.json": '{"scripts":{"test":"echo no test specified"}}', "go.mod": "" }, "go test ./..."],
  [{ "package.json": "{", Makefile: "all:\ntest: all\n" }, "make test"],
  [{ "pyproject.toml": "[tool.pytest.ini_options]", Makefile: "all:" }, "pytest"],
  [{ "pyproject.toml": "[project]" }, undefined],
])("the test command of %j is %s", async (files, command) => {
  const h = await startHearth({ files });
  expect(testCommandOf(new Folder(h.project, undefined))).toBe(command);
});
