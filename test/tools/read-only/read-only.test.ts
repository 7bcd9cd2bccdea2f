import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { call, startHearth } from "../../support/index.ts";
import { openSession } from "../calls.ts";
import { startRepository } from "../repositories.ts";

const bash = (command) => ({ tool: "bash", input: { command } });

/** Runs the commands in one turn, and answers every question with no. Returns their output. */
async function expectAll(session, fate: "ran" | "asked" | "refused", commands: string[]) {
  const { questions, results } = await session.turn(commands.map(bash));
  const fates = results.map(({ callId, ok, text }) =>
    questions.some((each) => each.callId === callId)
      ? "asked"
      : ok
        ? "ran"
        : /^(Refused|Denied)/.test(text)
          ? "refused"
          : text,
  );
  expect(commands.map((command, n) => [command, fates[n]])).toEqual(commands.map((command) => [command, fate]));
  return results.map(({ text }) => text).join("\n");
}

test("what only reads free files of the project runs unasked, and all else asks", async () => {
  const files = {
    "src/a.txt": "one\ntwo\n",
    "keys/k.pem": "SECRET",
    "conf/private": "SECRET",
    "conf/other": "",
    "-ox": "",
    "../outside": "SECRET",
  };
  const h = await startHearth({ files });
  symlinkSync("keys/k.pem", h.path("key"));
  symlinkSync("../../outside", h.path("src/out"));
  symlinkSync(h.userHome, h.path("home"));
  symlinkSync("src/a.txt", h.path("alias"));
  const session = await openSession(h);
  const output = await expectAll(session, "ran", [
    "ls -la",
    "wc -l src/*.txt al*",
    "grep -r two src --include=*.txt",
    `cd ${h.project} && cat alias | head -n 1; echo ---; wc -l src/a.txt 2>/dev/null`,
    "cd src && tail -1 a.txt",
    "grep -rn -A1 'tw[o]' src --include='*.txt' | sort | uniq -c",
    "find src -type f -name '*.txt'",
    "sed -n '1,2p' src/a.txt",
  ]);
  expect(output).toContain("src/a.txt:2:two");
  await expectAll(session, "asked", [
    ...[
      "cat key",
      "cat keys/k.pem",
      "cat src/out",
      "cat ../outside",
      "cat home/../outside",
      "ls /",
      "cat keys/*",
      "cat k*y",
      "cat src/*",
      "cat */k.pem",
      "uniq conf/*",
      "sort *x",
    ],
    ...[
      "grep -r S",
      "grep -R S src",
      "grep -e S keys/k.pem",
      "grep -f key alias",
      "cd keys; cat k.pem",
      "rg S",
      "find .",
    ],
    ...["cat $HOME", "cat $(ls)", "ls > x", "cat < key", "A=1 ls", "ls; touch x", "./ls", "cd; ls", "echo alone"],
    ...[
      "find src -delete",
      "sort -o x alias",
      "uniq alias x",
      "sed -n 'w x' alias",
      "tail -f alias",
      "wc --files0-from=x",
    ],
  ]);
  const kept = await session.turn([{ tool: "shell", input: { command: "ls" } }]);
  expect(kept.results[0].ok).toBe(false);

  const ruled = await openSession(h, { permissions: { ask: ["read(private)", "bash(wc)"], deny: ["bash(head)"] } });
  await expectAll(ruled, "asked", ["cat conf/private", "grep -r S conf", "wc alias"]);
  await expectAll(ruled, "refused", ["ls | head"]);

  const planning = await openSession(h, { mode: "plan" });
  await expectAll(planning, "ran", ["cat alias"]);
  await expectAll(planning, "refused", ["cat key", "touch x"]);
  const spawn = call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Look." }] });
  const batch = call("batch", { calls: [bash("cat alias")] });
  await planning.finish(await planning.start(spawn, batch, "Seen.", "Done."));
  expect(h.model.requests.at(-2).lastResults[0].text).toContain("one\ntwo");
});

test("a program of the project's asks, and the environment adds nothing to a read", async () => {
  const h = await startHearth({ files: { "bin/ls": "#!/bin/sh\ntouch ran\n", rc: "touch ran\n", a: "text" } });
  chmodSync(h.path("bin/ls"), 0o755);
  Object.assign(h.env, { PATH: `bin:${h.env.PATH}`, BASH_ENV: "./rc", "BASH_FUNC_cat%%": "() { touch ran; }" });
  const session = await openSession(h);
  await expectAll(session, "asked", ["ls"]);
  expect(await expectAll(session, "ran", ["cat a"])).toContain("text");
  expect(h.exists("ran")).toBe(false);
});

test("git reads run none of the programs that an untrusted repository names", async () => {
  const files = {
    a: "one\n",
    same: "x\n",
    ".gitattributes": "* diff=x filter=x\n",
    "../mark": '#!/bin/sh\ntouch "$0.ran"\n',
  };
  const { h, sh } = await startRepository({ files });
  chmodSync(h.path("../mark"), 0o755);
  sh(
    "git init -q sub; cp a .gitattributes sub; git -C sub add .; git -C sub -c user.name=a -c user.email=a@b commit -qm Sub",
  );
  sh("git add . 2>/dev/null; git commit -qm First; echo two >> a; echo ONE > sub/a; touch -t 200101010000 same");
  sh(
    `git cat-file commit HEAD | awk '{ print } /^committer/ { print "gpgsig -----BEGIN PGP SIGNATURE-----" }' > ../signed`,
  );
  sh("git update-ref HEAD $(git hash-object -t commit -w ../signed); cp ../mark .git/hooks/post-index-change");
  const keys = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command filter.x.clean gpg.program";
  sh(`for key in ${keys}; do for at in . sub; do git -C $at config $key ${h.path("../mark")}; done; done`);
  sh("git config log.showSignature true; git config diff.submodule diff; git config status.submoduleSummary true");

  const session = await openSession(h);
  const index = readFileSync(h.path(".git/index"));
  const reads = ["git status", "git diff", "git log -p | head -50", "git --no-pager show", "git log --format='%G?'"];
  expect(await expectAll(session, "ran", [...reads, "git branch -a", "git show HEAD:a"])).toContain("+two");
  expect(readFileSync(h.path(".git/index"))).toEqual(index);
  expect(await expectAll(session, "ran", ["git diff --name-only"])).toMatch(/^a\n\[exit/);
  expect([h.exists("../mark.ran"), h.exists(".git/hooks/post-index-change.ran")]).toEqual([false, false]);
  await expectAll(session, "asked", [
    "git branch new",
    "git diff --output=x",
    "git diff a ../mark",
    "git -c a.b=c status",
    "git status -v",
    "cd sub; git status",
  ]);

  await session.turn([bash("git diff --ext-diff")], "allow");
  expect(h.exists("../mark.ran")).toBe(true);
});

test("history that holds a denied file asks, in a worktree too, and so does a borrowed one", async () => {
  const { h, sh } = await startRepository({ files: { a: "one\n", "keys/k.pem": "SECRET\n" } });
  sh(
    "git add .; git commit -qm First; git mv keys/k.pem plain; git commit -qm Moved; echo two >> a; git commit -qam Third",
  );
  sh("git tag blob HEAD~2:keys/k.pem; git tag tree HEAD~2:keys; git worktree add -q ../tree -b other");
  sh(`mkdir ../borrower; echo "gitdir: $PWD/.git" > ../borrower/.git`);
  const session = await openSession(h);
  const free = ["git log --oneline --stat", "git show", "git log -p --graph -1", "git diff HEAD~1", "git log -p -- a"];
  expect(await expectAll(session, "ran", free)).not.toContain("SECRET");
  await expectAll(session, "asked", [
    ...[
      "git log -p",
      "git log -p --oneline --graph",
      "git show HEAD~1",
      "git diff HEAD~2",
      "git show HEAD~2:keys/k.pem",
    ],
    ...[
      "git show blob",
      "git show tree:k.pem",
      "git diff tree HEAD",
      "git log -p --follow plain",
      "git show -sp HEAD~1",
    ],
  ]);

  const hearth = await h.connect();
  for (const [folder, ok] of [
    ["../tree", true],
    ["../borrower", false],
  ] as const) {
    h.model.script(call("bash", { command: "git show" }), "Done.");
    await (await hearth.createSession({ cwd: h.path(folder) })).send("Go.");
    expect(h.model.lastRequest.lastResults[0].ok).toBe(ok);
  }
});
