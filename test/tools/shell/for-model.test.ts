import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { hasProgram, startHearth } from "../../support/index.ts";
import { openSession, runTool } from "../calls.ts";

const bash = (command) => ({ tool: "bash", input: { command } });
const shell = (input) => ({ tool: "shell", input: typeof input === "string" ? { command: input } : input });
const savedIn = ({ text }) => /read_file (\S+)/.exec(text)[1];
const hasSandbox = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;
const BY_NAME = "echo 1; echo 2 > /dev/stderr; echo 3 | tee /dev/stdout";

test("streams keep their order, a failed stage is told, and a prompt gets a hint", async () => {
  const h = await startHearth();
  expect((await runTool(h, "bash", { command: BY_NAME })).text).toBe("1\n3\n3\n[stderr]\n2\n[exit code 0]");
  const session = await openSession(h, { autoApprove: true });
  for (const tool of [bash, shell]) {
    const { results } = await session.turn(
      [
        BY_NAME,
        "cat > f <<'E'\nit's | x\nE\ncd . && sh -c 'echo \"a|b\"; exit 3' 2>&1 | tail -4 # why",
        "printf 'Name: (x) '; read name; true",
        "echo a | grep b",
        "yes | head -1",
        "echo a | grep b | wc -l",
        "cat <<E\na | b",
      ].map(tool),
    );
    const [ordered, piped, asked, last, ...fine] = results;
    expect(ordered.text).toBe("1\n2\n3\n3\n[exit code 0]");
    expect(piped).toMatchObject({ ok: false, details: { exitCode: 0, failedStage: { exitCode: 3 } } });
    expect(piped.text).toMatch(/^a\|b\n\[exit code 0\]\n\[In the pipeline, `sh -c .* 2>&1` ended with exit code 3/);
    expect(asked.text).toContain("asked for input");
    expect(last.text).toBe("[exit code 1]");
    for (const { text } of fine) expect(text).toMatch(/^[^_]*\[exit code 0\]$/);
  }
});

test("saved output is private, and can be searched unasked in plan mode after a restart", async () => {
  const h = await startHearth();
  const [result] = (await (await openSession(h, { autoApprove: true })).turn([bash("seq 50000")])).results;
  const path = savedIn(result);
  expect([path, dirname(path)].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
  await h.killDaemon();
  const { questions, results } = await (await openSession(h, { mode: "plan" })).turn([
    { tool: "grep", input: { pattern: "^25000$", path } },
    { tool: "read_file", input: { path, offset: 30000, limit: 1 } },
  ]);
  expect(questions).toEqual([]);
  const found = Object.fromEntries(results.map(({ tool, text }) => [tool, text]));
  expect(found.grep).toContain("25000:25000");
  expect(found.read_file).toContain("30000\t30000");
});

test.runIf(hasSandbox)("the sandbox has pipes and terminals, and shows saved output but no other state", async () => {
  const h = await startHearth({ config: { sandbox: true } });
  const session = await openSession(h, { autoApprove: true });
  const path = savedIn((await session.turn([bash("seq 50000")])).results[0]);
  const { results } = await session.turn([
    bash(BY_NAME),
    bash(`wc -l < ${path}; ls -A ${join(path, "../../..")}; rm -f ${path} 2>/dev/null`),
    shell({ command: "tty", terminal: true, wait_for: "pts" }),
  ]);
  expect(results[0].text).toBe("1\n2\n3\n3\n[exit code 0]");
  expect(results[1].text).toMatch(/^50000\noutput\n\[exit code 1\]/);
  expect(results[2].text).toContain("/dev/pts/");
});

test.runIf(hasProgram("script"))("a job with a terminal is typed to, under the gate and the deny rules", async () => {
  const h = await startHearth({ files: { keep: "" }, config: { permissions: { deny: ["bash(rm)"] } } });
  const session = await openSession(h);
  const { questions, results } = await session.turn(
    [
      "export WHO=you",
      { command: "PS1='ready> ' sh", terminal: true, wait_for: "ready>" },
      { job: 1, command: 'test -t 0 && echo "hi $WHO"', wait_for: "hi you" },
      { job: 1, command: "rm keep" },
      { job: 1, command: "r\\" },
      { job: 1, command: "rx\x7fm keep" },
      { job: 1, command: "exit 5", timeout_ms: 20_000 },
      { job: 1, command: "late" },
    ].map(shell),
    "allow",
  );
  expect(questions[2].command).toMatch(/^# typed into the job: PS1.*\ntest -t 0/);
  expect(results[2].text).toContain("hi you");
  expect(results.map(({ ok }) => ok)).toEqual([true, true, true, false, false, false, false, false]);
  expect([results[6].details.exitCode, h.exists("keep")]).toEqual([5, true]);
  expect(results[7].text).toContain("nothing was typed");
});

test("a wrong wait_for leaves a job healthy, and the CLI says how to stop what it leaves running", async () => {
  const h = await startHearth();
  const job = shell({ command: "echo up; sleep 60", background: true, wait_for: "listening" });
  h.model.script({ calls: [job, shell({ job: 1, command: "y" })] }, "Started.");
  const { stderr } = await h.cli(["run", "--yolo", "Go."]);
  const [, name] = /Still running: echo up.*hearth jobs stop (\S+)/.exec(stderr);
  const results = (await h.events(name.split(":")[0])).filter(({ type }) => type === "tool.finished");
  expect(results).toMatchObject([
    { ok: true, text: expect.stringMatching(/^up\n\[The awaited text did not appear/) },
    { ok: false, text: expect.stringContaining("takes no input") },
  ]);
  expect((await h.cli(["jobs", "stop", name])).stderr).toContain("stopped");
});
