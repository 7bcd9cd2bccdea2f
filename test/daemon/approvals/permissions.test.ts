import { existsSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { call, nextApproval, ofType, startHearth, startSession, untilIdle, YOLO } from "../../support/index.ts";
import { edit, openSession } from "../../tools/calls.ts";

const bash = (command) => ({ tool: "bash", input: { command } });
const read = (path) => ({ tool: "read_file", input: { path } });
const write = (path) => ({ tool: "write_file", input: { path, content: "{}\n" } });
const batch = (...calls) => ({ tool: "batch", input: { calls } });
const rename = (from, to) => ({
  tool: "apply_patch",
  input: { patch: `diff --git a/${from} b/${to}\nsimilarity index 100%\nrename from ${from}\nrename to ${to}\n` },
});

/** Checks that each call has that fate. Every question is answered with no. */
async function expectAll(session, fate: "ran" | "asked" | "denied" | "failed", calls) {
  const { questions, results } = await session.turn(calls);
  const fates = results.map(({ callId, ok, text }) => {
    if (questions.some((question) => question.callId === callId)) return "asked";
    return ok ? "ran" : text.includes("Denied by the user's rule") ? "denied" : "failed";
  });
  const labelled = (each) => calls.map(({ input }, index) => [JSON.stringify(input), each(index)]);
  expect(labelled((index) => fates[index])).toEqual(labelled(() => fate));
  return results.map(({ text }) => text).join("\n");
}

test("a denied command stays denied in yolo, however it is written", async () => {
  const h = await startHearth({ config: { permissions: { deny: ["bash(touch no)", "bash(rm -rf)"] } } });
  const session = await openSession(h, { ...YOLO, permissions: { allow: ["bash(touch)"], ask: ["bash(mkdir)"] } });
  const denied = [
    "touch no",
    "true && touch -a no",
    "env A=1 touch no",
    "A=1 touch no",
    "sudo -u nobody touch no",
    "command touch no",
    "echo a | xargs touch no",
    "/usr/bin/touch no",
    `t'ou'"ch" \\no`,
    "tou\\\nch no",
    "touch 2>/dev/null no",
    "echo $(touch no)",
    "(touch no)",
    `env bash -c "sh -c 'true; touch no'"`,
    "eval touch no",
    "for f in a; do touch no; done",
    "rm -f -r gone",
  ];
  await expectAll(session, "denied", denied.map(bash));
  const unclear = ["T=touch; $T no", "echo no | xargs touch", "echo touch no | sh", "touch n{o,p}", "mkdir a"];
  await expectAll(session, "asked", unclear.map(bash));
  await expectAll(session, "ran", ["touch yes", "echo touch no", "sh -c 'echo a'", "find . -name a"].map(bash));
  expect(existsSync(h.path("no"))).toBe(false);
});

test("a command that is not fully read asks only if it might break a rule", async () => {
  const h = await startHearth({ files: { a: "a\n" } });
  const deny = ["bash(touch no)", "docs(example.com)", "tool(glob)"];
  const session = await openSession(h, { ...YOLO, permissions: { deny } });
  const literal = ["echo a > out", "find . -name '*.ts'", "cat > out <<'END'\n$(a)\nEND", "if true; then ls; fi"];
  const expanding = ["ls *", 'echo "$HOME" $(pwd)', "A=1 ls", "for f in *; do wc $f; done > out", "[ -f a ] && wc < a"];
  await expectAll(session, "ran", [...literal, ...expanding].map(bash));
  const unclear = [
    "N=no; touch $N",
    "A=tou; B=ch; $A$B no",
    "A=tou; B=ch; env $A$B no",
    'A=";tou"; B=ch; sh -c "echo $A$B no"',
    "/usr/bin/tou?h no",
    "$(echo tou)ch no",
    "true && env >out $T no",
    "find . $ACTION",
    "git $ALIAS",
    "printf -v $NAME a",
    "[ -v $NAME ]",
    "echo $((A))",
    "[[ A -eq 1 ]]",
    "echo `echo \\`$T\\``",
    "cat <<END\n`$T`\nEND",
    "PAGER='touch no' git log",
  ];
  await expectAll(session, "asked", unclear.map(bash));

  const guarded = await openSession(h, { ...YOLO, permissions: { deny: ["read(.env)"] } });
  await expectAll(guarded, "ran", literal.map(bash));
  await expectAll(guarded, "asked", ["cat .en*", "cat < $F", "for f in .env; do cat $f; done", "ls > $F"].map(bash));

  const noBash = await openSession(h, { ...YOLO, permissions: { deny: ["tool(run_terminal_command)"] } });
  await expectAll(noBash, "denied", [bash("ls"), { tool: "shell", input: { command: "ls" } }]);
});

test("a fork has the rights that its session has now", async () => {
  const { h, model, hearth, session, sessionId } = await startSession({
    settings: { permissions: { allow: ["edit"] } },
  });
  model.script({ calls: [bash("touch a")] }, "Done.");
  await session.send("Go.", { onApproval: () => "always" });
  for (const rule of ["edit", "exactly(touch a)"]) await h.cli(["permissions", "remove", rule, "-s", sessionId]);
  await h.cli(["permissions", "deny", "bash(rm)", "-s", sessionId]);
  await hearth.call("session/update", { sessionId, settings: { mode: "plan" } });
  const fork = await session.fork();
  const { rules } = await hearth.call("permissions/list", { sessionId: fork.id, cwd: h.project });
  expect(rules).toEqual([{ effect: "deny", rule: "bash(rm)", scope: "session" }]);
  expect(ofType(await h.events(fork.id), "session.updated").at(-1).settings.mode).toBe("plan");
});

test("path rules hold for reads, searches, batches, renames and symlinks", async () => {
  const files = { ".env": "KEY=hidden\n", "notes/a": "KEY=private\n", open: "KEY=open\n", "vendor/v": "v\n" };
  const h = await startHearth({ files: { ...files, "vault/key": "hidden\n" } });
  symlinkSync(".env", h.path("alias"));
  symlinkSync("vendor", h.path("lib"));
  const deny = ["read(.env)", "read(vault/*)", "edit(vendor/**)", "tool(list_dir)", "docs(127.0.0.1)"];
  const session = await openSession(h, { ...YOLO, permissions: { deny, ask: ["read(notes)"] } });
  const grep = (path) => ({ tool: "grep", input: { pattern: "KEY", path } });

  const said = [
    await expectAll(session, "denied", [
      ...[".env", "alias", "deep/.ENV"].map(read),
      grep(".env"),
      batch(read("open"), read(".env")),
      edit(".env", "KEY=hiddn", ""),
      { tool: "list_dir", input: {} },
      { tool: "read_docs", input: { source: h.model.url } },
      write("lib/new"),
      batch(write("fine"), write("vendor/new")),
      rename("open", "vendor/open"),
      rename("vendor/v", "v"),
      bash("echo a > vendor/v"),
      bash("cd lib; echo a > v"),
      ...["cat .env", "head -n 1 alias | wc", "grep -i key open ./.env", "wc < .env", "base64 .env"].map(bash),
      ...["sh -c '/bin/cat .env'", "echo $(tail .env)", "cd vault && cat .env", "cat vault/key"].map(bash),
      ...["diff -u .env open", "base64 -w0 .env", "source .env prod", "xxd .env dump"].map(bash),
    ]),
    await expectAll(session, "asked", [read("notes/a"), grep("notes"), batch(read("notes/a")), bash("cat notes/a")]),
    await expectAll(session, "asked", [
      ...["grep .env open", "cp open .env", "diff -x .env a b", "cd vault; cat open", "cd vault; cat key"].map(bash),
      ...["ssh host.invalid cat .env", "source ./open .env", "xxd open .env"].map(bash),
    ]),
    await expectAll(session, "ran", [grep(".")]),
  ].join("\n");
  expect(said).toContain("KEY=open");
  expect(said).not.toMatch(/hidden|private/);
  expect(existsSync(h.path("fine"))).toBe(false);
  expect((await session.turn([grep("notes")], "allow")).results[0].text).toContain("private");
});

test("git's and Hearth's files always ask, and an agent is refused", async () => {
  const h = await startHearth({ files: { ".git/config": "", secret: "s" } });
  symlinkSync(".git", h.path("link"));
  const session = await openSession(h, { ...YOLO, permissions: { allow: ["edit", "bash"] } });
  const paths = [".git/hooks/a", "link/b", "a/.GIT/b", ".hearth.json", "a/.Hearth/b", ".agents/a.md", "a/.mcp.json"];
  await expectAll(session, "asked", [
    ...paths.map(write),
    ...["echo a >> .git/config", "cd .git && echo a > config", "cp secret .mcp.json"].map(bash),
  ]);
  await expectAll(session, "ran", [write(".gitignore"), write(".github/a"), bash("cat .git/config")]);

  const agent = await h.connect({ env: { HEARTH: "1" } });
  const cwd = h.project;
  await agent.call("permissions/add", { cwd, scope: "project", effect: "deny", rule: "read(secret)" });
  const { results } = await agent.call("tools/run", { cwd, calls: [read("secret"), write(".mcp.json")] });
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining("read(secret)"),
    expect.stringContaining("needs the user's approval"),
  ]);
  const allow = agent.call("permissions/add", { cwd, scope: "project", effect: "allow", rule: "bash" });
  await expect(allow).rejects.toThrow("An agent may not");
  await expect(agent.call("permissions/remove", { cwd, rule: "read(secret)" })).rejects.toThrow(/agent/i);

  const { sessionId } = await agent.call("session/create", { cwd, settings: { mode: "plan" } });
  for (const settings of [{ mode: "ask" }, { permissions: {} }])
    await expect(agent.call("session/update", { sessionId, settings })).rejects.toThrow("An agent may not");
});

test("rules are added, listed and removed, and an answer can be saved for the project", async () => {
  const { h, model, hearth, sessionId } = await startSession();
  const permissions = async (...args) => (await h.cli(["permissions", ...args])).stdout;
  const wrong = await h.cli(["permissions", "allow", "bash(npm test:*)"]);
  expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining("like bash(npm test),") });
  await permissions("allow", "edit(src/**)");
  await permissions("ask", "mcp(github)", "--user");

  model.script(call("bash", { command: "touch 'a b'" }), "Done.");
  await hearth.call("session/prompt", { sessionId, text: "Go.", unattended: "wait" });
  await h.cli(["approve", (await nextApproval(hearth)).approvalId, "--project"]);
  await untilIdle(hearth, sessionId);
  expect(
    (await permissions("-s", sessionId))
      .trim()
      .split(/ *\n/)
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ["ask", "mcp(github)", "all projects"],
    ["allow", "edit(src/**)", "this project"],
    ["allow", 'exactly(touch "a b")', "this project"],
    ["allow", 'exactly(touch "a b")', 'this session, by "always"'],
  ]);

  const other = await openSession(h);
  await expectAll(other, "ran", [bash("touch 'a b'"), write("src/a")]);
  await permissions("remove", "exactly(touch 'a b')", "-s", sessionId);
  expect(await permissions("-s", sessionId)).not.toContain("touch");
  await expectAll(other, "asked", [bash("touch 'a b'"), write("lib/src/a"), batch(write("src/b"), write("b"))]);
});

test("a mode holds at once, and the model hears of planning without a new prefix", async () => {
  const { h, model, hearth, sessionId } = await startSession({ settings: { mode: "ask" } });
  const calls = [write(".mcp.json"), write("a"), bash("touch b"), read(".mcp.json")];
  model.script({ calls }, "My plan.");
  await hearth.call("session/prompt", { sessionId, text: "Go.", unattended: "wait", settings: YOLO });
  const { approvalId } = await nextApproval(hearth);
  await hearth.call("session/update", { sessionId, settings: { mode: "plan" } });
  await hearth.call("approval/answer", { approvalId, decision: "allow" });
  await untilIdle(hearth, sessionId);
  const events = await h.events(sessionId);
  const refusals = ofType(events, "tool.finished").map(({ text }) => text.includes("present your plan"));
  expect(refusals).toEqual([false, true, true, false]);
  expect(ofType(events, "context.added")).toMatchObject([{ topic: "situation" }, { topic: "mode", digest: "plan" }]);
  expect(ofType(events, "prefix.frozen")).toHaveLength(1);

  const accepting = await openSession(h, { mode: "accept-edits" });
  await expectAll(accepting, "ran", [write("a")]);
  await expectAll(accepting, "asked", [bash("touch b")]);
});

test("a project can tighten the mode, and neither loosen it nor allow anything", async () => {
  const files = {
    "loose/.hearth.json": '{"mode":"yolo","permissions":{"allow":["bash"]}}',
    "tight/.hearth.json": '{"mode":"plan"}',
  };
  const h = await startHearth({ files, config: { mode: "accept-edits" } });
  const hearth = await h.connect();
  const loose = await hearth.call("config/get", { cwd: h.path("loose") });
  expect(loose.settings.mode).toBe("accept-edits");
  expect(loose.warnings[0]).toContain("Ignored mode, permissions");
  expect((await hearth.call("permissions/list", { cwd: h.path("loose") })).rules).toEqual([]);
  expect((await hearth.call("config/get", { cwd: h.path("tight") })).settings.mode).toBe("plan");
});

test("a sub-agent is held to its lead's mode and rules", async () => {
  const settings = { ...YOLO, mode: "plan", permissions: { deny: ["read(secret)"] } };
  const { h, model, session } = await startSession({ files: { secret: "hidden" }, settings });
  const spawn = call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Do it." }] });
  model.script(spawn, { calls: [read("secret"), bash("cat secret"), write("a")] }, "I could not.", "Done.");
  await session.send("Go.");
  expect(model.requests[2].lastResults.map(({ text }) => text)).toEqual([
    expect.stringContaining("read(secret)"),
    expect.stringContaining("read(secret)"),
    expect.stringContaining("present your plan"),
  ]);
  expect(existsSync(h.path("a"))).toBe(false);
});

test("removing a project's rule leaves the one for all projects, and a named scope holds", async () => {
  const h = await startHearth();
  const rules = async (verb, ...flags) => (await h.cli(["permissions", verb, "read(.env)", ...flags])).stdout;
  await rules("deny", "--user");
  await rules("allow");
  expect(await rules("remove")).toMatch(/^Removed: allow[^\n]*\n$/);
  await rules("allow");
  expect(await rules("remove", "--user")).toMatch(/^Removed: deny[^\n]*\n$/);
  expect((await h.cli(["permissions"])).stdout).toContain("allow");
});
