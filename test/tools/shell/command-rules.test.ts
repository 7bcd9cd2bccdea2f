import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { goesBeyond } from "../../../tools/shell/options.ts";
import { startHearth, YOLO } from "../../support/index.ts";
import { openSession } from "../calls.ts";

const prefix = (text) => ({ kind: "command", words: text.split(" "), exact: false });
const exact = (text) => ({ kind: "command", words: text.split(" "), exact: true });

/** `ask` gives the rules that "always" would add for a command, or `undefined` if it ran without a question. */
async function start() {
  const h = await startHearth({ files: { "app/package.json": '{"scripts":{"test":"echo passed"}}', x: "kept" } });
  const session = await openSession(h);
  const ask = async (command, decision = "deny") => {
    const { questions } = await session.turn([{ tool: "bash", input: { command } }], decision);
    return questions[0]?.always.rules;
  };
  return { h, ask };
}

test("allowed parts run together without a question; anything added asks", async () => {
  const { h, ask } = await start();
  expect(await ask("git log | head", "always")).toEqual([prefix("git log"), prefix("head")]);

  expect(await ask("git log 2>/dev/null | head -3")).toBeUndefined();
  expect(await ask(`git log --format="%h %s" -- '*.ts' 2>&1 || head x`)).toBeUndefined();
  expect(await ask("git log 2>/dev/null | head -3; rm x")).toEqual([exact("rm x")]);
  expect(await ask("git log\nrm x")).toEqual([exact("rm x")]);
  expect(await ask("git log --output=x")).toEqual([exact("git log --output=x")]);
  expect(await ask("git status")).toEqual([prefix("git status")]);
  expect(h.read("x")).toBe("kept");
});

test("whatever is not understood asks, for that exact text", async () => {
  const { h, ask } = await start();
  await ask("git log | head", "always");
  expect(await ask("git log | head -3")).toBeUndefined();
  const scripts = [
    "git log | head -3 $(rm x)",
    'git log "`rm x`"',
    "git log | head -3 > x",
    "git log >&x",
    "git log >/dev/null --output=x",
    "head <(rm x)",
    "head $HOME",
    "head ?",
    "PAGER=rm git log",
    "git log\n\\rm x",
    "git log\n\\\nrm x",
    "git log 'open",
    "for f in x; do head x; done",
  ];
  for (const text of scripts) expect(await ask(text), text).toEqual([{ kind: "script", text }]);
  expect(h.read("x")).toBe("kept");

  await ask("head $0", "always");
  expect(await ask("head $0")).toBeUndefined();
});

test("a cd into the folder is free, so the rule is for what follows it", async () => {
  const { h, ask } = await start();
  symlinkSync(h.userHome, h.path("app/away"));
  expect(await ask("cd app && npm test", "always")).toEqual([prefix("npm test")]);
  expect(await ask("cd app && npm test")).toBeUndefined();
  expect(h.model.lastRequest.lastResults[0].text).toContain("passed");

  expect(await ask("cd .. && npm test")).toEqual([exact("cd ..")]);
  expect(await ask("cd && npm test")).toEqual([exact("cd")]);
  expect(await ask("cd app && cd away && npm test")).toEqual([exact("cd away")]);
});

test("a rule is as wide as the program is harmless", async () => {
  const { ask } = await start();
  expect(await ask("npm run lint -- --fix && pytest -x && git push origin && node a.js && find . -delete")).toEqual([
    prefix("npm run lint"),
    prefix("pytest"),
    exact("git push origin"),
    exact("node a.js"),
    exact("find . -delete"),
  ]);
  await ask("touch a", "always");
  expect(await ask("touch 'a'")).toBeUndefined();
  expect(await ask("touch a b")).toEqual([exact("touch a b")]);
});

test("an option that runs a program asks, however it is spelt", async () => {
  const { ask } = await start();
  await ask("git grep x", "always");
  expect(await ask("git grep -inA3 --cached -e x -- app")).toBeUndefined();
  for (const option of ["-iO'touch mark'", "--open='touch mark'", "-e -- -Otouch"]) {
    expect(await ask(`git grep ${option} x`), option).toMatchObject([{ exact: true }]);
  }
});

test("everyday options stay within a rule, and no others", () => {
  const beyond = (list) => list.split(", ").filter((command) => goesBeyond(command.split(" "), 1));
  const everyday =
    "git log --oneline -20 -p, git commit -am x, git status -sb, npm test -- --watch=false, make test -j4 V=1, " +
    "go test -run X -count=1 ./..., cargo test -- --nocapture, pytest -xvk a, find . -mtime -3, sort -rnk2, " +
    "sed -n 1p src/a.ts, sed s/a/b/g, rg -nC2 x, tar -tzf a.tgz, test -f x, read -r line";
  expect(beyond(everyday)).toEqual([]);
  const harmful =
    "git fetch --upl=x, git clone -qux, git -c a=b log, git rebase -x x, git diff --ext-diff, npm test --script-sh=x, " +
    "npm test -w -- --script-sh=x, make test CC=x, make test -sEx, go test --exec=x, pytest -xpa, find . -okdir, " +
    "sort --compress=x, sort -ro x, sed 1etouch, sed s/a/b/ge, sed -nee, awk BEGIN{system(1)}, rg --pre=x, tar -xIx, " +
    "tar xIf x a, tar --to-c=x, test -v a[x]";
  expect(beyond(harmful)).toEqual(harmful.split(", "));
});

test("a builtin that evaluates its arguments cannot slip past a deny rule, even in yolo", async () => {
  const h = await startHearth();
  const session = await openSession(h, YOLO);
  await (await h.connect()).call("permissions/add", {
    cwd: h.project,
    effect: "deny",
    rule: "bash(touch)",
    scope: "project",
  });
  const forms =
    "test -v @,[ -v @ ],[ '-v' @ ],[[ @ -eq 1 ]],printf -v @ x,read @,declare @=1,'declare' @=1,let @,unset @,builtin let @";
  for (const form of forms.split(",")) {
    const command = form.replace("@", () => "'a[$(touch mark)]'");
    const { questions, results } = await session.turn([{ tool: "bash", input: { command } }]);
    expect(questions.length === 1 || results[0].text.includes("Denied by the user's rule"), command).toBe(true);
  }
  expect(h.exists("mark")).toBe(false);
});
