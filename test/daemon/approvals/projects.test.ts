import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { call, YOLO } from "../../support/index.ts";
import { startRepository } from "../../tools/repositories.ts";

const guard = { on: "beforeTool", command: "if grep -q push; then echo No pushing. >&2; exit 2; fi" };
const GUARDED = JSON.stringify({ hooks: { guard } });

async function startProject(files = {}) {
  const { h, sh, client } = await startRepository({ files: { "sub/a": "", ...files } });
  sh("git add sub/a; git commit -qm One; git init -q --bare ../remote; git remote add origin $PWD/../remote");
  const trust = async (folder = ".") => {
    const cwd = h.path(folder);
    await client.call("trust/grant", { cwd, digest: (await client.call("trust/get", { cwd })).digest });
  };
  /** What the model is told of its call, or why the turn stopped before it could make one. */
  const attempt = async (folder, made = call("bash", { command: "git push origin HEAD" })) => {
    const session = await client.createSession({ cwd: h.path(folder), settings: YOLO });
    h.model.script(made, "Done.");
    expect((await session.send("go")).status).toBe("completed");
    return h.model.lastRequest.results[0].text;
  };
  const whyStopped = async (folder) => {
    const { status, reason } = await (await client.createSession({ cwd: h.path(folder), settings: YOLO })).send("go");
    expect(status).toBe("stopped");
    return reason;
  };
  const add = (folder, effect, rule) =>
    client.call("permissions/add", { cwd: h.path(folder), effect, rule, scope: "project" });
  const rules = async (folder) =>
    (await client.call("permissions/list", { cwd: h.path(folder) })).rules.map(({ rule }) => rule);
  const stateOf = async (folder) => (await client.call("trust/get", { cwd: h.path(folder) })).state;
  return { h, sh, client, trust, attempt, whyStopped, add, rules, stateOf };
}

test.each(["rule", "hook"])("a %s stops a push from run -y --worktree", async (kind) => {
  const { h, sh, client, trust, add } = await startProject({ ".hearth.json": GUARDED });
  await (kind === "rule" ? add(".", "deny", "bash(git push)") : trust());
  h.model.script(call("bash", { command: "git push origin HEAD" }), "Done.");
  expect((await h.cli(["run", "-y", "--worktree", "go"])).stderr).toContain("new worktree");
  expect(h.model.lastRequest.results[0].text).toMatch(kind === "rule" ? /Denied by/ : /No pushing/);
  expect(sh("git ls-remote origin")).toBe("");
  expect((await client.call("usage/report", { by: "project" })).groups).toMatchObject([{ key: h.project }]);
});

test("a blocking hook holds whatever a worktree's own files say, until trust is revoked", async () => {
  const { h, sh, trust, attempt, stateOf } = await startProject({ ".hearth.json": GUARDED });
  await trust();
  sh("git worktree add -q inner; git worktree add -q ../outer");
  const other = JSON.stringify({ hooks: { mark: { on: "beforeTool", command: "touch ran" } } });
  h.write({ "../outer/.hearth.json": other, "inner/sub/.hearth.json": "{}" });
  for (const folder of ["inner", "inner/sub", "../outer/sub"]) expect(await attempt(folder)).toContain("No pushing");
  expect(h.exists("../outer/ran")).toBe(false);
  await trust("../outer");
  expect(await attempt("../outer")).toContain("No pushing");
  expect(h.exists("../outer/ran")).toBe(true);

  await h.cli(["trust", "--revoke"], { cwd: "inner" });
  expect([await stateOf("."), await stateOf("../outer")]).toEqual(["untrusted", "untrusted"]);
});

test("rules hold in the worktrees of bare repositories and submodules, and paths start at each top", async () => {
  const { h, sh, add, rules, attempt } = await startProject();
  sh(`git clone -q --bare . ../bare; git -C ../bare worktree add -q ../one; git -C ../bare worktree add -q ../two
    git -c protocol.file.allow=always submodule -q add "$PWD/../bare" lib; git -C lib worktree add -q ../../lib-tree`);
  await add("../one", "deny", "read(sub/a)");
  await add("lib", "allow", "bash(make)");
  sh("git -C ../bare worktree remove ../one");
  expect(await Promise.all(["../two", "../lib-tree", "."].map(rules))).toEqual([["read(sub/a)"], ["bash(make)"], []]);
  expect(await attempt("../two/sub", call("read_file", { path: h.path("../two/sub/a") }))).toContain("Denied by");
});

test("a folder that the repository does not point back at gets its restrictions, and none of its trust", async () => {
  const { sh, trust, add, rules, stateOf, whyStopped, attempt } = await startProject({ ".hearth.json": GUARDED });
  await trust();
  await add(".", "allow", "bash(make)");
  await add(".", "deny", "bash(rm)");
  sh(`git worktree add -q ../tree; cp .hearth.json ../tree; cp -R ../tree ../copy
    mkdir ../link ../direct; ln -s ../tree/.git ../link/.git; echo "gitdir: $PWD/.git" > ../direct/.git`);
  expect([await stateOf("../tree"), await rules("../tree")]).toEqual(["trusted", ["bash(rm)", "bash(make)"]]);
  for (const folder of ["../copy", "../link", "../direct"])
    expect([await stateOf(folder), await rules(folder)], folder).toEqual(["untrusted", ["bash(rm)"]]);
  expect(await whyStopped("../copy")).toContain("git worktree repair");
  sh("rm -r ../tree; git -C ../copy worktree repair");
  expect(await attempt("../copy")).toContain("No pushing");
});

test("rules and trust that were stored under a worktree's path hold in the whole project", async () => {
  const { h, sh, client, trust, rules, attempt, whyStopped } = await startProject();
  sh("git worktree add -q ../tree");
  h.write({ "../tree/.hearth.json": GUARDED });
  await trust("../tree");
  const database = new Sqlite(join(h.home, "hearth.db"));
  database.exec("UPDATE trust SET project = NULL, folder = NULL, guards = NULL");
  database.prepare("INSERT INTO project_rules VALUES (?, 'bash(rm)', 'deny')").run(h.path("../tree"));
  database.close();
  for (const folder of ["../tree", "."]) {
    expect(await rules(folder)).toEqual(["bash(rm)"]);
    expect(await attempt(folder)).toContain("No pushing");
  }
  await client.call("permissions/remove", { cwd: h.project, rule: "bash(rm)" });
  expect(await rules("../tree")).toEqual([]);
  h.write({ "../tree/.hearth.json": "{}" });
  expect(await whyStopped("../tree")).toContain("any blocking hooks");
});

test("a guard that cannot be loaded stops the turn, and says how to go on", async () => {
  const { h, sh, trust, attempt, whyStopped } = await startProject({ ".hearth.json": GUARDED });
  await trust();
  sh("git worktree add -q ../tree");
  const wayOut = `hearth trust ${h.project}`;
  h.write({ ".mcp.json": JSON.stringify({ mcpServers: { a: { command: "true" } } }) });
  expect(await whyStopped(".")).toContain(wayOut);
  sh("rm .mcp.json .hearth.json");
  expect(await whyStopped(".")).toContain(wayOut);
  expect(await whyStopped("../tree")).toContain(wayOut);
  h.write({ ".hearth.json": GUARDED, "../tree/.hearth.json": "{}" });
  symlinkSync(h.path("absent"), h.configPath);
  expect(await whyStopped(".")).toContain("is a link to a file that is not there");
  rmSync(h.configPath);
  h.write({ ".hearth.json": "{" });
  expect(await whyStopped("../tree")).toContain(wayOut);

  h.write({ ".hearth.json": "{}" });
  await trust();
  expect(await attempt("../tree")).toContain("[new branch]");
});
