import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { singleQuoted } from "../../protocol/text.ts";
import { CLI_COMMAND, call, hasProgram, ROOT, startHearth } from "../support/index.ts";
import { startProgram } from "../support/processes.ts";

test.skipIf(!hasProgram("jq"))("the workflow's scripts fix a bug, and keep the report as text", async () => {
  const page = readFileSync(join(ROOT, "docs/guides/ci.md"), "utf8");
  const [, fix, summarise] = [...page.matchAll(/run: \|\n((?: {10}.*\n)+)/g)].map(([, script]) => script);
  const h = await startHearth({ files: { "package.json": '{"scripts": {"test": "test -f src/fix"}}' } });
  execFileSync("git", ["init", "-q"], { cwd: h.project, env: h.env });
  h.model.script(...["test/cheat", "src/fix"].map((path) => call("write_file", { path, content: "x\n" })), "Fixed.");
  const summary = join(h.scratch, "summary");
  const env = {
    ...h.env,
    REPORT: "$(touch hacked)",
    RUNNER_TEMP: h.scratch,
    GITHUB_STEP_SUMMARY: summary,
    npm_config_update_notifier: "false",
  };
  const script = `hearth() { ${CLI_COMMAND.map(singleQuoted).join(" ")} "$@"; }\n${fix}${summarise}`;
  expect(await startProgram("bash", ["-ec", script], { cwd: h.project, env }).finished).toMatchObject({ code: 0 });
  expect(JSON.parse(readFileSync(summary, "utf8"))).toMatchObject({ status: "completed", reply: "Fixed." });
  expect(readFileSync(join(h.scratch, "fix.patch"), "utf8")).toContain("b/src/fix");
  expect(["hacked", "test/cheat"].filter((path) => h.exists(path))).toEqual([]);
});
