import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { call, nextApproval, untilIdle, YOLO } from "../../support/index.ts";
import { openSession } from "../calls.ts";
import { hook, startRepository } from "../repositories.ts";

const failed = (text) => ({ ok: false, text: expect.stringContaining(text) });
const inBatch = (tool, input = {}) => ({ tool: "batch", input: { calls: [{ tool, input }] } });

test("from an unborn branch to a detached head, with awkward names and denied files", async () => {
  const files = { "-n é.txt": "one\ntwo\nthree\n", "[a].txt": "x\n", "a.txt": "a\n", "k é.pem": "SECRET\n" };
  const { h, sh, op, text } = await startRepository({ files });
  expect(await text("git-status")).toMatch(/no commit yet.*-n é.txt: untracked, now.*Left out.*1/s);
  expect(await text("git-log")).toBe("There is no commit yet.");
  expect(await op("git-commit", { message: "All", paths: ["."] })).toMatchObject(failed("is denied"));
  expect(await text("git-commit", { message: "--amend", paths: ["-n é.txt", "[a].txt"] })).toMatch(
    /^Committed \w+ .* Zoë: .*--amend\n2 files:\n {2}-n é.txt \+3 -0\n {2}\[a\].txt/,
  );
  expect(await op("git-commit:Again")).toMatchObject(failed("nothing is staged"));
  sh("git add .; git commit -qm Second; git mv 'k é.pem' plain; echo more >> a.txt");
  const session = await openSession(h, YOLO);
  await session.turn([{ tool: "write_file", input: { path: "-n é.txt", content: "one\n2\nthree\n" } }]);
  const { results } = await session.turn([{ tool: "git", input: { op: "status" } }]);
  expect(results[0].text).toMatch(/-n é.txt: modified, now, by session \w{8}\n {2}a.txt: modified, now\n/);
  expect(results[0].text).not.toContain("git-commit");

  for (const rev of ["", "staged", "HEAD^!", "HEAD~..HEAD"]) {
    const diff = await text(`git-diff:${rev}`);
    expect(diff, rev).toContain("Left out");
    expect(diff, rev).not.toContain("SECRET");
  }
  expect(await text("git-diff::-n é.txt")).toMatch(/^-n é.txt \+1 -1\n.*-two\n\+2/s);
  expect(await text("git-diff:::2:1")).toMatch(/^a.txt \+1 -0\n.*offset=3/);
  expect(await text("git-log:::1:1")).toMatch(/Second\n.*offset=2/);
  expect(await text("git-blame:-n é.txt:1:2")).toMatch(/Zoë: --amend\n1\tone\nNot committed yet\n2\t2\n.*offset=3/);
  expect(await op("git-blame:k é.pem:::HEAD")).toMatchObject(failed("deny list"));
  for (const rev of ["--output=leak", "HEAD:k é.pem", "HEAD..--output=leak"]) {
    for (const name of ["git-diff", "git-log"]) expect((await op(name, { rev })).ok, rev).toBe(false);
  }
  expect(h.exists("leak")).toBe(false);

  sh("git checkout -q --detach; git init -q inner; git init -q ../outer");
  expect(await text("git-status")).toContain("HEAD is detached");
  expect(await op("git-push")).toMatchObject(failed("detached"));
  expect((await h.cli(["batch", "repo:inner", "git-status", "read:a.txt"])).stdout).toMatch(/no commit yet.*more/s);
  expect(await op("git-status", { repo: "../outer" })).toMatchObject(failed("outside the working folder"));
});

test("reading runs nothing that a repository or its submodule names, and leaves the index alone", async () => {
  const { h, sh, op, text } = await startRepository({ files: { a: "1\n", same: "1\n", "sub/a": "1\n" } });
  const marker = `${h.scratch}/marker`;
  const program = `${h.scratch}/program`;
  sh(`${hook(program, `touch ${marker}; exit 1`)}
    (cd sub; git init -q; git add .; git commit -qm One)
    git submodule -q add ./sub sub; git add .; git commit -qm One
    signed=$(git cat-file commit HEAD | sed '/^committer/a\\
gpgsig -----BEGIN PGP SIGNATURE-----' | git hash-object -t commit -w --stdin); git update-ref HEAD $signed
    for folder in sub .; do (cd $folder; echo 2 > a; touch -t 200001010000 same
      echo '* filter=x=y diff=x' > .git/info/attributes; cp ${program} .git/hooks/post-index-change
      for key in core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command gpg.program filter.x=y.clean filter.x=y.process
      do git config $key ${program}; done
      git config filter.x=y.required true; git config log.showSignature true
      git config diff.submodule diff; git config submodule.sub.ignore none) done`);
  const index = () => [statSync(h.path(".git/index")).ino, statSync(h.path(".git/index")).mtimeMs];
  const before = index();
  const ops = ["status", "diff", "diff:staged", "diff:HEAD^!", "log", "blame:a", "conflicts", "worktrees"];
  for (const name of ops) expect(await op(`git-${name}`), name).toMatchObject({ ok: true });
  expect(await text("git-status")).toMatch(/a: modified.*sub: 2 changes inside.*Filters were not run/s);
  expect(await text("git-diff")).toMatch(/^a \+1 -1\ndiff/);
  expect(index()).toEqual(before);

  sh(`rm .git/objects/$(git rev-parse HEAD:a | sed 's,..,&/,') -f
    git config remote.origin.url ${h.project}; git config remote.origin.promisor true
    git config remote.origin.uploadpack ${program}`);
  expect((await op("git-diff")).ok).toBe(false);
  expect(h.exists(marker)).toBe(false);
  sh("git status || true");
  expect(h.exists(marker)).toBe(true);
});

test("a merge's conflicts are shown, resolved byte for byte, and committed", async () => {
  const lines = (first, last) => Buffer.from(`${first}\r\n${"café\r\n".repeat(9)}${last}\r\n`, "latin1");
  const { h, sh, op, text } = await startRepository({ files: { "a b": lines(0, 0), gone: "0\n" } });
  sh("git config merge.conflictStyle diff3; git add .; git commit -qm Base; git checkout -qb other; rm gone");
  h.write({ "a b": lines("t1", "t2") });
  sh("git commit -qam Theirs; git checkout -q main");
  h.write({ "a b": lines("o1", "o2"), gone: "1\n" });
  sh("git commit -qam Ours; git rebase other || true");
  expect(await text("git-status")).toContain("Under way: rebase");
  sh("git rebase --abort; git merge other || true");
  expect(await text("git-status")).toMatch(/Under way: merge.*git merge --continue.*a b: conflict/s);
  expect(await text("git-conflicts")).toMatch(/Block 1:\n1\t<{7} HEAD\n2\to1\n.*Block 2.*Only ours has/s);
  expect(await op("git-commit", { message: "M", paths: ["."] })).toMatchObject(failed("still in conflict"));
  expect(await text("git-resolve:a b:theirs:2")).toContain("1 block left");
  await op("git-resolve:a b:both");
  expect(await op("git-resolve:a b:ours")).toMatchObject(failed("neither side's"));
  expect(await text("git-resolve:gone:theirs")).toContain("Removed gone");
  expect(await text("git-commit", { message: "M", paths: ["a b", "gone"] })).toContain("Nothing is left uncommitted");
  h.write({ expected: lines("o1\r\nt1", "t2") });
  expect(sh("git show 'HEAD:a b' | cmp - expected; git log -1 --format=%p").split(" ")).toHaveLength(2);
});

test("a binary conflict is named, and a receipt says that the cherry-pick goes on", async () => {
  const { h, sh, text } = await startRepository();
  sh(`printf '\\0a' > bin; git add .; git commit -qm Base; git checkout -qb other
    printf '\\0t' > bin; git commit -qam Theirs; touch more; git add .; git commit -qm More; git checkout -q main
    printf '\\0o' > bin; git commit -qam Ours; git cherry-pick main..other || true`);
  expect(await text("git-conflicts")).toContain("It is binary");
  await text("git-resolve:bin:theirs");
  expect(h.read("bin")).toBe("\0t");
  expect(await text("git-commit", { message: "M", paths: ["bin"] })).toContain("Next: git cherry-pick --continue");
});

test("commits and pushes pass the gate, run hooks, force nothing and are read back", async () => {
  const { h, sh, op, text, client } = await startRepository({ files: { a: "first\n" } });
  sh(
    `git init -q --bare ../remote; git remote add origin ../remote; ${hook(".git/hooks/pre-commit", "echo Lint failed; exit 1")}`,
  );
  const commit = { message: "One", paths: ["a"] };
  expect(await op("git-commit", commit)).toMatchObject(failed("Lint failed"));
  sh("rm .git/hooks/pre-commit");
  for (const options of [{ role: "agent" }, { env: { HEARTH_READ_ONLY: "1" } }]) {
    const calls = [{ tool: "git_commit", input: commit }, { tool: "git_status" }];
    const { results } = await (await h.connect(options)).call("tools/run", { cwd: h.project, calls });
    expect(results).toMatchObject([{ ok: false }, { ok: true, text: expect.stringContaining("no commit yet") }]);
  }
  const planning = await (await openSession(h, { mode: "plan" })).turn([inBatch("git_commit", commit)]);
  expect(planning.results[0].text).toContain("Plan mode");

  const session = await openSession(h);
  const turn = await session.start(call("batch", inBatch("git_commit", commit).input), "Done.");
  expect(await nextApproval(client)).toMatchObject({ diff: expect.stringContaining("+first") });
  h.write({ a: "second\n" });
  expect((await session.finish(turn, "allow")).results[0].text).toContain("no longer those that were shown");
  const { questions, results } = await session.turn([inBatch("git_commit", commit), inBatch("git_push")], "allow");
  expect(questions[1]).toMatchObject({
    command: "git push --set-upstream origin main",
    diff: expect.stringMatching(/1 new commit.*One/s),
  });
  expect(results[1].text).toContain(`main is at ${sh("git -C ../remote rev-parse --short=8 main")}`);
  expect(await text("git-status")).toContain("0 ahead of origin/main and 0 behind");
  const ruled = await openSession(h, { ...YOLO, permissions: { deny: ["bash(git push)"] } });
  expect((await ruled.turn([inBatch("git_push")])).results[0].text).toContain("Denied by the user's rule");

  const pushed = sh("git rev-parse HEAD");
  sh("git commit -q --amend -m Rewritten; git config remote.origin.push '+refs/heads/*:refs/heads/*'");
  expect(await op("git-push")).toMatchObject(failed("rejected"));
  expect(sh("git -C ../remote rev-parse main")).toBe(pushed);
  sh(`git reset -q ${pushed}; git commit -q --allow-empty -m Two
    ${hook("../remote/hooks/post-receive", `git update-ref refs/heads/main ${pushed}`)}`);
  expect(await op("git-push")).toMatchObject(failed(`main is at ${pushed.slice(0, 8)}`));
});

test("--worktree provides local files, and teardown removes just the unchanged ones", async () => {
  const worktreeFiles = [".env*", "tracked", "k.pem", "link"];
  const { h, sh, op, text, client } = await startRepository({
    files: {
      ".hearth.json": JSON.stringify({ worktreeFiles }),
      ".gitignore": ".env*\n*.pem\nlink\n",
      ...Object.fromEntries([".env", ".env.é", "tracked", "k.pem", "../outside"].map((name) => [name, "A=1\n"])),
    },
  });
  sh("ln -s ../outside link; chmod 600 .env; git add .; git commit -qm One; git worktree add -q ../other");
  h.model.script(call("write_file", { path: "new", content: "" }), "Done.");
  const { code, stderr } = await h.cli(["run", "--worktree", "-y", "-d", "go"]);
  expect(code, stderr).toBe(0);
  const folder = /new worktree: (.*)/.exec(stderr)[1];
  const [{ sessionId }] = (await client.call("session/list", { cwd: folder })).sessions;
  await untilIdle(client, sessionId);
  expect(sh(`LC_ALL=C ls -A ${folder}`).split("\n")).toEqual([
    ".env",
    ".env.é",
    ".git",
    ".gitignore",
    ".hearth.json",
    "new",
    "tracked",
  ]);
  expect(statSync(`${folder}/.env`).mode & 0o777).toBe(0o600);

  sh("git -C ../other commit -q --allow-empty -m Two");
  const listing = await text("git-worktrees");
  expect(listing).toMatch(/other; 1 commit not in main; clean; unknown/);
  expect(listing).toContain(
    `No commits yet; 1 uncommitted change; ${process.platform === "linux" ? "idle" : "unknown"}`,
  );
  await client.call("session/subscribe", { sessionId });
  expect(await text("git-worktrees")).toContain(`occupied (session ${sessionId.slice(0, 8)}`);

  h.write({ [`${folder}/.env`]: "A=2\n", [`${folder}/.env.own`]: "" });
  expect(await text("worktree:setup", undefined, folder)).toContain("Skipped .env: it is there already");
  expect(await op("worktree:teardown", undefined, folder)).toMatchObject(failed("Left .env, which has changed"));
  expect([".env", ".env.é", ".env.own"].map((name) => h.exists(`${folder}/${name}`))).toEqual([true, false, true]);
  expect(await op("worktree:teardown")).toMatchObject(failed("main checkout"));
});

test("a trusted project's filters run, so a filtered file is not taken for modified", async () => {
  const { h, sh, text } = await startRepository({ files: { a: "low\n", ".gitattributes": "a filter=up\n" } });
  sh("git config filter.up.clean 'tr a-z A-Z'; git add .; git commit -qm One; touch -t 200001010000 a");
  expect(await text("git-status")).toMatch(/a: modified.*Filters were not run/s);
  await h.cli(["trust", "--yes"]);
  expect(await text("git-diff")).toBe("No differences.");
});

const hasBubblewrap = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;

test.skipIf(!hasBubblewrap)("the sandbox confines a commit's hooks, and a push", async () => {
  const { h, sh, op } = await startRepository({ files: { a: "1\n" }, config: { sandbox: true } });
  sh(`git config user.name Z; git config user.email z@example.com; git init -q --bare ../remote
    git remote add origin ../remote; ${hook(".git/hooks/pre-commit", "touch ran ../escaped; true")}`);
  expect(await op("git-commit", { message: "One", paths: ["a"] })).toMatchObject({ ok: true });
  expect([h.exists("ran"), h.exists("../escaped")]).toEqual([true, false]);
  expect(await op("git-push")).toMatchObject(failed("sandbox"));

  sh("mkdir sub");
  expect(await op("git-worktree-add", undefined, h.path("sub"))).toMatchObject(failed("top of the main checkout"));
  expect(await op("git-worktree-add")).toMatchObject(failed("add it to sandboxFolders"));
  expect(sh("git branch")).toBe("* main");
  sh("mkdir ../project.worktrees");
  h.writeConfig({ sandbox: true, sandboxFolders: [`${h.project}.worktrees`] });
  expect(await op("git-worktree-add")).toMatchObject({ ok: true });
});

test("a batch neither commits nor pushes after a command that failed", async () => {
  const { h, sh } = await startRepository({ files: { a: "a\n", "bad.json": "{" } });
  sh("git init -q --bare ../remote; git remote add origin ../remote; git commit -qm Empty --allow-empty; git add a");
  const { stdout } = await h.cli(["batch", "bash:false", "bash:true", "git-commit:Fix", "git-push"]);
  await h.cli(["batch", "validate:bad.json", "git-commit:Fix"]);
  expect(stdout).toMatch(/(Not run, because call 1 failed.*){2}/s);
  expect([sh("git log --format=%s"), sh("git -C ../remote branch")]).toEqual(["Empty", ""]);
  await h.cli(["batch", "bash:test -e b", "paste:b:b", "bash:test -e b", "git-commit:Fix", "git-push"]);
  expect(sh("git -C ../remote log -1 --format=%s")).toBe("Fix");
});

test("keeping both sides of a first line keeps one byte-order mark, and a misplaced path is explained", async () => {
  const { h, sh, op } = await startRepository({ files: { f: "\ufeffbase\r\n" } });
  sh("git add f; git commit -qm Base; git switch -qc other");
  h.write({ f: "\ufefftheirs\r\n" });
  sh("git commit -qam Theirs; git switch -q main");
  h.write({ f: "\ufeffours\r\n" });
  sh("git commit -qam Ours; ! git merge other");
  await op("git-resolve:f:both");
  expect(h.read("f")).toBe("\ufeffours\r\ntheirs\r\n");
  expect(await op("git-diff:f")).toMatchObject(failed("OP::PATH"));
  expect(await op("git-diff::nope")).toMatchObject(failed("nope does not exist"));
});
