import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { call, nextApproval, ofType, until, untilIdle, YOLO } from "../../support/index.ts";
import { hook } from "../../tools/repositories.ts";
import { numbered, startProject } from "./rig.ts";

test("set-up gives a worktree its folders and a port, and landing commits none of it and loses nothing", async () => {
  const config = {
    worktreeFiles: [".env"],
    worktreeFolders: { node_modules: "link", ".venv/": "clone", src: "clone" },
    worktreeSetup: "echo $PORT > port.txt; mkdir build; touch build/out",
    check: "test -f node_modules/dep/index.js && test -f new.txt",
  };
  const { h, sh, op, client, start, land, turn, bash } = await startProject({
    files: {
      ".hearth.json": `\uFEFF${JSON.stringify(config, null, 2).replaceAll("\n", "\r\n")}`,
      ".gitignore": "node_modules/\n.venv/\nbuild/\n.env*\n",
      ...Object.fromEntries(
        [".env", "node_modules/dep/index.js", ".venv/lib/a.py", "src/a"].map((name) => [name, "1\n"]),
      ),
    },
  });
  const untrusted = await start("untrusted", { other: "" });
  expect(untrusted.notes.join("\n")).toMatch(
    /Linked node_modules.*Cloned .venv.*Skipped src.*worktreeSetup was not run.*hearth trust/s,
  );
  expect(await land(untrusted)).toMatchObject({
    status: "landed",
    isChecked: false,
    reason: expect.stringContaining("No check was run"),
    notes: [expect.stringContaining("hearth trust")],
  });

  expect((await h.cli(["trust", "--yes"])).stdout).toContain("worktreeSetup: echo $PORT");
  const torn = await start("torn");
  expect(await op("worktree:teardown", undefined, torn.cwd)).toMatchObject({ ok: true });
  expect(sh(`LC_ALL=C ls -A ${torn.cwd} | xargs`)).toBe(".git .gitignore .hearth.json other src");

  const { sessionId, worktree } = await client.call("session/create", { cwd: h.project, worktree: true });
  const work =
    "echo $PORT > new.txt; echo k > key.pem; echo x > .env.own; git add -A; git commit -qm Mine; git init -q inner";
  await turn({ sessionId }, "Please fix the café's menu!", bash(work), "Done.");
  const { branch, worktree: info } = await client.call("session/get", { sessionId });
  expect([branch, h.read(`${worktree.cwd}/new.txt`)]).toEqual(["fix-cafes-menu", `${info.port}\n`]);
  sh(`${hook(".git/hooks/commit-msg", "echo Hooked >> $1")}`);
  const end = await land({ sessionId });
  expect(end).toMatchObject({ status: "landed", isChecked: true, commit: sh("git rev-parse main") });
  expect(sh("git log --format= --name-only main | sort -u | xargs")).toBe(
    ".gitignore .hearth.json new.txt other src/a",
  );
  expect(sh("git log -1 --format=%B")).toMatch(/^Please fix the café's menu!\n\nMine.*Hooked/s);
  const aside = /Set aside in (.*): /.exec(end.notes.join("\n"))[1];
  expect(sh(`LC_ALL=C ls -A ${aside} | xargs`)).toBe(".env.own inner key.pem");
  expect([
    h.exists(worktree.cwd),
    h.exists("node_modules/dep/index.js"),
    sh("git branch --format='%(refname:short)' | xargs"),
  ]).toEqual([false, true, "main torn"]);

  expect(await client.call("review/get", { sessionId })).toMatchObject({
    source: "landed",
    files: [{ path: "new.txt" }],
  });
  await expect(client.call("session/undo", { sessionId })).rejects.toThrow("git revert");
  await expect(client.call("worktree/land", { sessionId })).rejects.toThrow("landed on main already");
  await turn({ sessionId }, "And now?", bash("pwd"), "Here.");
  expect(h.model.lastRequest.lastResults[0].text).toContain(`${h.project}\n`);
  expect(h.model.lastRequest.userTexts.join()).toContain("has landed");

  h.writeConfig({ worktreeSetup: "echo no network; exit 7" });
  sh("git rm -q .hearth.json; git commit -qm Plain");
  await h.cli(["trust", "--revoke"]);
  await expect(start("broken")).rejects.toThrow(/exit code 7.*no network.*no worktree/s);
  await expect(start("torn")).rejects.toThrow("Choose another name");
  await expect(start("a..b")).rejects.toThrow("does not take a..b");
  expect(sh("ls ../project.worktrees; git branch --list broken")).toBe("torn");
});

test("the user's files, a hook, a changing check and a moving base each leave the base as it was", async () => {
  const { h, sh, client, start, land, ending } = await startProject({
    files: { a: numbered("a"), b: "b\n", ".gitignore": "*.log\n" },
  });
  sh("git config merge.autoStash true; git config rebase.autoStash true");
  const first = sh("git rev-parse main");
  const one = await start("one", {
    a: numbered("a").replace("a 1\n", "one\n"),
    "dir/new": "theirs\n",
    "x.log": "theirs\n",
  });
  sh(
    `git -C ${one.cwd} add -f x.log; echo mine >> a; echo mine > dir; echo mine > x.log; echo staged > b; git add b; echo loose > c`,
  );
  expect(await land(one)).toMatchObject({ status: "blocked", files: ["a", "dir", "x.log"] });
  expect(sh("tail -qn1 a dir x.log | xargs; git stash list")).toBe("mine mine mine");
  sh("git checkout -q a; rm dir x.log");

  expect(await land(one, { check: "echo FAILED here; false" })).toMatchObject({
    status: "checkFailed",
    output: "FAILED here",
  });
  expect(await land(one, { check: "echo tidy >> b" })).toMatchObject({ status: "blocked", files: ["b"] });
  sh(hook(".git/hooks/pre-commit", "echo not today; exit 1"));
  expect(await land(one)).toMatchObject({ status: "blocked", output: expect.stringContaining("not today") });
  sh(`rm .git/hooks/pre-commit; git -C ${one.cwd} reset -q --hard`);

  const { landingId } = await client.call("worktree/land", {
    sessionId: one.sessionId,
    check: "touch ../began; sleep 60",
  });
  await until(() => h.exists("../project.worktrees/began"));
  await client.call("session/prompt", { sessionId: one.sessionId, text: "Hello." });
  expect(await client.call("session/get", { sessionId: one.sessionId })).toMatchObject({
    state: "idle",
    queued: 1,
    landing: { step: "checking" },
  });
  await expect(client.call("worktree/discard", { sessionId: one.sessionId })).rejects.toThrow("is landing");
  h.model.script("Hi.");
  expect(await client.call("session/cancel", { sessionId: one.sessionId })).toMatchObject({ cancelled: true });
  expect(await ending(one.sessionId, landingId)).toMatchObject({ status: "cancelled" });
  await untilIdle(client, one.sessionId);
  expect(sh("git rev-parse main")).toBe(first);

  const meddle = `git rev-parse HEAD >> ../checked; test -f late || (cd ${h.project}; touch late; git add late; git commit -qm Late late)`;
  expect(await land(one, { check: meddle })).toMatchObject({ status: "landed" });
  expect(sh("wc -l < ../project.worktrees/checked; tail -1 ../project.worktrees/checked")).toBe(
    `2\n${sh("git rev-parse main")}`,
  );
  expect(sh("git status --short; head -1 a; git log --format=%s | xargs")).toBe(
    "M  b\n?? c\none\nWork on one Late Start",
  );

  const two = await start("two", { two: "" });
  sh("git commit -q --amend -m Amended; git switch -qc elsewhere");
  expect(await land(two)).toMatchObject({ status: "landed" });
  expect([sh("git log --format=%s main | xargs"), h.exists("two")]).toEqual(["Work on two Amended Late Start", false]);
  expect(await land(await start("idle"))).toMatchObject({ status: "empty" });
});

test("a landing that is tried again takes a new message, runs ignored hooks, and tells somebody who is away", async () => {
  const { h, sh, client, start, land, ending, bash } = await startProject({
    files: { a: "a\n", image: "\0", ".gitignore": "hooks\n" },
    config: { notifiers: { mine: { on: "alerts", command: 'cat >> "$HOME/told"' } } },
  });
  sh(`mkdir hooks; git config core.hooksPath hooks; ${hook("hooks/commit-msg", "echo Hooked >> $1")}; touch ~/told`);
  const one = await start("one", { a: "one\n", image: "\0one" });
  sh("echo two > a; echo two >> image; git commit -qnam Two");
  expect(await land(one)).toMatchObject({ status: "conflict" });
  await land(one, { message: "Better" });
  expect(sh("git log --format=%B main..one")).toBe("Better\nHooked");

  h.model.script("Nothing to do.", bash("echo both > a"), "Merged.");
  await client.call("session/update", { sessionId: one.sessionId, settings: { mode: "ask" } });
  const { landingId } = await client.call("worktree/land", { sessionId: one.sessionId, fix: true });
  const { approvalId } = await nextApproval(client);
  await expect(land(one, { message: "Too late" })).rejects.toThrow("with other options");
  await client.call("approval/answer", { approvalId, decision: "allow" });
  expect(await ending(one.sessionId, landingId)).toMatchObject({ notes: [expect.stringContaining("Check image:")] });
  expect(h.model.lastRequest.userTexts.join()).toContain("one side deleted them: image.");
  expect(sh("git log -1 --format=%B")).toBe("Better\nHooked");
  expect(ofType(await h.events(one.sessionId), "turn.ended")).toMatchObject([{ receipt: { scripts: [] } }]);
  expect((await h.cli(["sessions"])).stdout).toContain("Goal: no conflict markers, met on try 2");

  const own = await start("own");
  sh(`cd ${own.cwd}; touch b; git add b; git commit -qm Mine`);
  await client.call("worktree/land", { sessionId: own.sessionId, message: "Unused" });
  await until(() => sh("cat ~/told").includes("Landed own"));
  expect(sh("cat ~/told")).not.toContain("markers");
  expect(ofType(await h.events(own.sessionId), "landing.ended")[0].notes).toEqual([
    expect.stringContaining("not used"),
  ]);
});

test("Hearth's own commit is still amended after a discard and a restore, and the check's file is listed", async () => {
  const { h, sh, client, start, land } = await startProject({ files: { a: "a\n" } });
  const session = await start("try", { a: "1\n" });
  const { sessionId } = session;
  expect(await land(session, { check: "false" })).toMatchObject({ status: "checkFailed" });
  await client.call("worktree/discard", { sessionId });
  await client.call("worktree/restore", { sessionId });
  h.writeConfig({ check: "true" });
  expect(await land(session, { message: "Chosen" })).toMatchObject({ status: "landed", notes: [] });
  expect(sh("git log --format=%s")).toBe("Chosen\nStart");
  expect((await h.cli(["batch", "registry"])).stdout).toMatch(/^check +in force +\S+config\.json +true$/m);
});

test("a discarded worktree comes back whole, and one that the user made lands and stays", async () => {
  const { h, sh, client, start, land } = await startProject({ files: { a: "a\n", gone: "", ".gitignore": ".env\n" } });
  const { sessionId, cwd } = await start("try", { done: "1\n" });
  sh(`cd ${cwd}; git add .; git commit -qm Done; rm gone; mkdir d; echo 2 | tee a d/new d/k.pem .env`);
  const state = () => sh(`cd ${cwd}; git status --short -uall --ignored; git log --format=%s; cat a d/* .env`);
  const before = state();
  await client.call("watch/add", { sessionId, text: "Look.", on: { file: "a" } });
  await client.call("worktree/discard", { sessionId });
  expect(await client.call("watch/list", {})).toEqual({ watches: [] });
  expect([h.exists(cwd), sh("git branch; git log --all --format= --name-only | grep -c pem || true")]).toEqual([
    false,
    "* main\n0",
  ]);
  expect(await client.call("session/get", { sessionId })).toMatchObject({
    cwd: h.project,
    worktree: { state: "discarded" },
  });
  sh("git gc -q --prune=now");
  expect(await client.call("worktree/restore", { sessionId })).toMatchObject({ cwd, branch: "try" });
  expect(state()).toBe(before);

  sh("git worktree add -q ../mine; echo m > ../mine/m");
  const mine = await client.call("session/create", { cwd: h.path("../mine") });
  await expect(client.call("worktree/discard", mine)).rejects.toThrow("did not make it");
  expect(await land(mine)).toMatchObject({ status: "landed", notes: [expect.stringContaining("stays")] });
  expect([h.read("m"), h.read("../mine/m")]).toEqual(["m\n", "m\n"]);
});

test("a sub-agent's worktree passes the gate, keeps the rules, and leaves its work on a branch", async () => {
  const { h, sh, client, land } = await startProject({
    files: { "docs/a": "" },
    config: { permissions: { deny: ["edit(docs/a)"] } },
  });
  const tasks = ["Write notes", "Do nothing"].map((prompt) => ({ agent: "executor", prompt, worktree: true }));
  h.model.respond(({ userTexts, results }) => {
    if (userTexts.join().includes("Lead")) return results.length > 0 ? "Over." : call("spawn_agents", { tasks });
    const path = userTexts.join().includes("Write notes") && ["docs/a", "notes"][results.length];
    return path ? call("write_file", { path, content: "n\n" }) : "Done.";
  });
  const { sessionId } = await client.call("session/create", {
    cwd: h.project,
    settings: { permissions: { allow: ["edit(**)"] } },
  });
  await client.call("session/prompt", { sessionId, text: "Lead.", unattended: "wait" });
  const { approvalId, command } = await nextApproval(client);
  expect([command, h.exists("../project.worktrees")]).toEqual([expect.stringContaining("git worktree add"), false]);
  await client.call("approval/answer", { approvalId, decision: "allow" });
  await untilIdle(client, sessionId);
  expect(h.model.lastRequest.lastResults[0].text).toMatch(
    /changed 1 file \(notes\).*branch write-notes.*changed nothing/s,
  );
  expect([sh("ls ../project.worktrees"), h.exists("notes")]).toEqual(["write-notes", false]);
  const [{ childSessionId }] = ofType(await h.events(sessionId), "agent.spawned");
  expect(await land({ sessionId: childSessionId })).toMatchObject({ status: "landed" });
  expect(h.read("notes")).toBe("n\n");
});

test("attempts share one budget, and the best leaves the tests alone", async () => {
  const prices = Object.fromEntries(["cheat", "long", "short"].map((model) => [model, { input: 0, output: 100_000 }]));
  const { h, client, bash } = await startProject({ files: { "test/t.sh": "test -f fixed\n" }, config: { prices } });
  const work = { cheat: "echo > test/t.sh", long: "seq 9 > fixed", short: "seq 3 > fixed" };
  h.model.respond(({ body, results }) => (results.length > 0 ? "Done." : bash(work[body.model])));
  const race = async (until) => {
    const params = { cwd: h.project, text: "Fix it", count: 3, models: Object.keys(work), turnSettings: YOLO, until };
    const { sessionIds } = await client.call("attempts/start", params);
    for (const id of sessionIds) await untilIdle(client, id);
    return client.call("attempts/get", { sessionId: sessionIds[0] });
  };
  const { attempts, best } = await race({ command: "sh test/t.sh", budgetUsd: 1000 });
  expect(attempts).toMatchObject([
    { branch: "fix", passed: true, testsTouched: ["test/t.sh"] },
    { branch: "fix-2", passed: true, added: 9 },
    { branch: "fix-3", passed: true, added: 3 },
  ]);
  expect(best).toEqual({ sessionId: attempts[2].sessionId, reason: "It passed with the smallest diff." });

  // Enough for any one of them, and not for all.
  const short = await race({ command: "sh test/t.sh", budgetUsd: attempts[0].cost.usd });
  expect(short.attempts.filter(({ reason }) => reason?.includes("budget")).length).toBeGreaterThan(0);
});

const hasBubblewrap = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;

test.skipIf(!hasBubblewrap)(
  "with the sandbox on, hooks and the check are confined, and the work still lands",
  async () => {
    const { h, sh, start, land } = await startProject({ files: { a: "" }, config: { sandbox: true } });
    sh(
      `git config user.name Z; git config user.email z@example.com; ${hook(".git/hooks/pre-commit", `touch ${h.project}/hook; true`)}`,
    );
    const one = await start("one", { one: "" });
    sh("touch b; git add b; git commit -qnm Two");
    expect(await land(one, { check: `touch ${h.project}/check; test -f b` })).toMatchObject({ status: "landed" });
    expect(sh("ls | xargs; git status --short")).toBe("a b one");

    sh(hook(".git/hooks/pre-commit", "false"));
    expect((await land(await start("two", { two: "" }))).output).toContain("The setting sandboxFolders adds");
  },
);
