import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { filterNames } from "../../../tools/git/repository/filter-names.ts";
import { readGit } from "../../../tools/git/repository/read-git.ts";
import { until } from "../../support/index.ts";

test("git is asked for its filters again whenever a file that it reads may have changed", async () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "hearth-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: join(root, ".git") };
  execFileSync("git", ["init", "--quiet"], { cwd: root, env });
  let starts = 0;
  const ask = (args) => {
    starts++;
    return readGit({ cwd: root, env }, args);
  };
  // The machine's own config may define others.
  const names = async () => (await filterNames(root, env, ask)).filter((name) => name.startsWith("x"));
  const remembered = () =>
    until(async () => {
      const before = starts;
      await names();
      return starts === before;
    });
  const define = (file, name) => appendFileSync(join(root, file), `[filter "${name}"]\nclean = cat\n`);

  await remembered();
  define(".git/config", "x.own");
  expect(await names()).toEqual(["x.own"]);
  await remembered();
  define(".git/.gitconfig", "xUser");
  expect(await names()).toEqual(["xUser", "x.own"]);
  await remembered();
  const writeSettled = async (file, text) => {
    writeFileSync(join(root, file), text);
    const writtenAt = Date.now();
    await until(() => Date.now() > writtenAt + 50);
  };
  for (const [detour, text] of [
    ["HEAD", "ref: refs/heads/main\n"],
    [".git/commondir", ".\n"],
  ]) {
    await writeSettled(detour, text);
    const before = starts;
    await names();
    await names();
    expect(starts - before, detour).toBe(2);
    rmSync(join(root, detour));
  }
  await writeSettled(".git/config", "[include]\npath = ../later\n");
  expect(await names()).toEqual(["xUser"]);
  define("later", "xLate");
  expect(await names()).toEqual(["xUser", "xLate"]);
});
