import { expect, test } from "vitest";
import { call, hasTmux, until } from "../../support/index.ts";
import { startRepository } from "../../tools/repositories.ts";

const GOAL = ["--until", "grep -q fixed app.txt", "--tries", "1"];
const COMMANDS = {
  "claude-opus-5-6": "echo fixed > app.txt; seq 5 > more.txt",
  "claude-sonnet-5-6": "echo fixed > app.txt",
  "claude-haiku-5-5": "echo wrong > app.txt",
};

async function startAttempts() {
  const rig = await startRepository({ files: { "app.txt": "broken\n" } });
  rig.sh("git add .; git commit -qm One");
  rig.h.model.respond(({ model, results, userTexts }) => {
    if (userTexts.join().includes("ponder")) return { text: ["Hm", "m"], hangAfter: 1 };
    return results.length > 0 ? "Done." : call("bash", { command: COMMANDS[model] });
  });
  return rig;
}

test("attempts on several models are compared, and nothing lands", async () => {
  const { h, sh } = await startAttempts();
  for (const [args, complaint] of [
    [["--best-of", "2"], "needs --until"],
    [["--best-of", "1", ...GOAL], "at least 2"],
    [["--best-of", "2", "-c", ...GOAL], "cannot go with --continue"],
    [["--best-of", "2", "-m", "a,b,c", ...GOAL], "3 models need"],
    [["--worktree="], "needs a NAME"],
  ])
    expect(await h.cli(["run", ...args, "fix it"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(complaint),
    });

  const models = ["-m", "claude-opus-5-6,claude-sonnet-5-6", "-m", "claude-haiku-5-5"];
  const { code, stdout, stderr } = await h.cli([
    "run",
    "-y",
    "--best-of",
    "3",
    "--budget",
    "6",
    ...models,
    ...GOAL,
    "fix it",
  ]);
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("$6.00");
  expect(stdout).toMatch(
    /opus-5-6 +yes +2 files \+6 -1.*\n\* \w{8} +claude-sonnet-5-6 +yes +1 file \+1 -1.*\n.*haiku-5-5 +no /,
  );
  const best = /^\* (\w{8})/m.exec(stdout)[1];
  expect(stdout).toMatch(
    new RegExp(`Best: ${best}.*\n  hearth diff ${best}\n  hearth land ${best}\n  hearth discard \\w{8}`),
  );
  expect(sh("cat app.txt; git rev-list --count main")).toBe("broken\n1");
  expect((await h.cli(["attempts"])).stdout).toBe(stdout);

  const unasked = await h.cli(["run", "--best-of", "2", "--json", ...GOAL, "fix it"]);
  expect(unasked).toMatchObject({ code: 3, stderr: expect.stringContaining("Denied, with no terminal") });
  expect(JSON.parse(unasked.stdout).attempts).toMatchObject([{ passed: false, files: 0 }, { passed: false }]);

  const detached = await h.cli(["run", "--best-of", "2", "-d", "--worktree=slow", ...GOAL, "ponder"]);
  const [first] = detached.stdout.split("\n");
  expect((await h.cli(["attempts", first])).stdout).toContain("2 of 2 still at work");
  expect(sh("git branch --list 'slow*'").split("\n")).toHaveLength(2);
});

test.skipIf(!hasTmux)("at a terminal the attempts ask one at a time, and Ctrl-C cancels them all", async () => {
  const { h, client } = await startAttempts();
  const terminal = h.terminal(["run", "--best-of", "3", ...GOAL, "fix it"]);
  await terminal.waitFor("Allow?");
  await until(async () => (await client.call("approval/list", {})).approvals.length === 3);
  terminal.type("y\r");
  await terminal.waitFor(/Allow\?.*Allow\?/s);
  terminal.press("C-c");
  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.screen().match(/Allow\?/g)).toHaveLength(2);
  expect((await client.call("session/list", { inTurn: true })).sessions).toEqual([]);
});
