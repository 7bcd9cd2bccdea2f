import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { startGitLab } from "../../tools/forge/gitlab-stage.ts";

test("claims, plugin-marketplace and the guard ask the project's forge", async () => {
  const stage = await startGitLab();
  onTestFinished(() => stage.close());
  const h = await startHearth({ env: { FORGE_TOKEN: stage.token } });
  const useAs = (kind, more = {}) =>
    h.writeConfig({ forges: { [stage.host]: { kind, apiURL: stage.apiURL, tokenVariable: "FORGE_TOKEN" } }, ...more });
  const git = (...args) => execFileSync("git", args, { cwd: h.project });
  const one = async (tool, input = {}) => (await h.run([{ tool, input }]))[0];
  const steered = async (command) =>
    /^Blocked.*Or in the shell: (.*?)\n/s
      .exec((await one("guard", { command })).text)?.[1]
      .replace("hearth batch ", "");
  git("init", "-q");
  git("remote", "add", "origin", stage.remoteURL);
  expect(await steered("glab mr list")).toBeUndefined();
  useAs("gitlab");

  await stage.openIssue("dev", { title: "A bug" });
  h.write({ "notes.md": "#1 is still open.\n#1 (closed) and #2.\nother/app#1\n" });
  expect((await one("claims", { path: "notes.md" })).text.split("\n")).toEqual([
    "1 hold, 2 broken, 1 could not tell",
    "notes.md:2: broken: #1 (closed): it is open",
    "notes.md:2: broken: #2: there is no such issue",
    "notes.md:3: could not tell: other/app#1: it is in another repository",
  ]);

  stage.project.git.git(["tag", "v1.10.0", "main"]);
  stage.server.routes["GET projects/:/releases"] = () => [{ tag_name: "v1.10.0", upcoming_release: false }];
  const at = (pin) => ({ source: { source: "url", url: stage.remoteURL, ...pin } });
  const pins = [
    ["behind", at({ ref: "v1.9.0" })],
    ["behind", { source: "./", version: "1.10.0-rc.1" }],
    ["differs", at({ sha: "a".repeat(40) })],
    ["could not tell", { source: "./plugins/part", version: "0.1.0" }],
    ["could not tell", { source: { source: "npm", package: "x", version: "1.0.0" } }],
    ["ahead", { ...at({}), version: "2.0.0" }],
    ["current", at({ sha: stage.project.git.commitOf("main") })],
    ["not pinned", at({ ref: "main" })],
  ];
  const plugins = pins.map(([, pin], index) => ({ name: `p${index}`, ...pin }));
  h.write({ ".claude-plugin/marketplace.json": `\ufeff${JSON.stringify({ plugins })}` });
  const { ok, text } = await one("plugin_marketplace");
  const [, ...rows] = text.split("\n");
  expect([ok, rows.map((row) => row.split(/ {2,}/)[1])], text).toEqual([false, pins.map(([state]) => state)]);

  const expectSteering = async (table, passed) => {
    for (const [command, op] of Object.entries(table)) expect(await steered(command), command).toBe(op);
    for (const command of passed) expect(await steered(command), command).toBeUndefined();
  };
  await expectSteering(
    { "glab mr view 3": "'pr:3'", "glab ci status -b main": "'ci:main'", "glab ci trace 9": "'ci-job:9'" },
    ["gh pr list", "glab mr merge 3", "glab ci status --live", "glab mr list -R a/b"],
  );
  const agent = await h.connect({ role: "agent" });
  const calls = [{ tool: "issue", input: { number: 1 } }];
  expect((await agent.call("tools/run", { cwd: h.project, calls })).results).toMatchObject([{ ok: true }]);

  useAs("github", { ops: { labels: { command: "true" } } });
  await expectSteering(
    {
      "gh pr checks && gh pr list": "'pr' 'prs'",
      "gh issue view 1 --comments; gh issue list -l bug": "'issue:1' 'issues:bug'",
      "gh run view 7 --log-failed": `printf %s '{"run":"7"}' | ci:@-`,
      [`gh pr list -R http://${stage.host}/a/b`]: `printf %s '{"repo":"http://${stage.host}/a/b"}' | prs:@-`,
    },
    [
      "gh pr create",
      "gh pr view --json body",
      "gh pr view topic",
      "gh pr checks --watch",
      "gh run view 7 --log",
      "gh label list",
    ],
  );
});
