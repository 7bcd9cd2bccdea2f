import { expect, test } from "vitest";
import { startHearth, until } from "../../support/index.ts";
import { isAlive } from "../../support/processes.ts";
import { openSession } from "../calls.ts";

const shell = (input) => ({ tool: "shell", input: typeof input === "string" ? { command: input } : input });
const texts = ({ results }) => results.map(({ text }) => text);

test("the folder and variables last through timeouts and clients, are never stored, and are reset aloud", async () => {
  const h = await startHearth({ files: { "it's é/a": "", value: "s3cr3t\n'x'" }, env: { GONE: "1", FROM: "first" } });
  const hearth = await h.connect();
  const { sessionId } = await hearth.call("session/create", { cwd: h.project, settings: { autoApprove: true } });
  const run = async (calls, env = {}) => {
    h.model.script({ calls: calls.map(shell) }, "Done.");
    await h.cli(["run", "-s", sessionId, "Go."], { env });
    return h.model.lastRequest.lastResults.map(({ text }) => text);
  };
  const first = await run([
    `export V="$(cat value)"; unset GONE; cd it*; exit 3`,
    { command: "cd /; export V=lost; sleep 60", timeout_ms: 100 },
    "trap true EXIT; exec 3>three; export W=2",
    "if",
  ]);
  expect(first[0]).toBe(`[exit code 3]\n[The shell is now in ${h.path("it's é")}]`);
  expect(first[1]).toMatch(/timed out.*as before this call/s);
  expect(first[3]).toContain("syntax error");
  expect(h.read("it's é/three")).toBe("");

  const probe = 'test "$V" = "$(cat ../value)" && echo "$W [$GONE] $FROM"';
  expect(await run([probe], { FROM: "second" })).toEqual(["2 [] second\n[exit code 0]"]);
  expect(JSON.stringify(await h.events(sessionId))).not.toContain("s3cr3t");
  expect((await run(['rm -r "$PWD"', "echo $W; pwd"]))[1]).toBe(`2\n${h.project}\n[exit code 0]`);

  await h.killDaemon();
  const [refused, fresh] = await run(["touch ran", 'echo "[$W]"']);
  expect(refused).toContain("Not run: the shell was reset");
  expect([h.exists("ran"), fresh]).toEqual([false, "[]\n[exit code 0]"]);
});

test("an approval shows the state, and a rule does not hold under another PATH or in a folder outside", async () => {
  const h = await startHearth({ files: { "sub/a": "" } });
  const session = await openSession(h);
  const asked = async (...commands) =>
    (await session.turn(commands.map(shell), "always")).questions.map(({ command }) => command);
  expect(await asked("ls", "ls -a", "cd sub", "pwd")).toEqual(["ls", "cd sub\npwd"]);
  expect((await asked(`cd ${h.userHome}`, "ls", `cd ${h.project}`))[1]).toBe(
    `# outside the working folder\ncd ${h.userHome}\nls`,
  );
  const questions = await asked("export PATH=$PATH:/a", "ls", "ls", "export PATH=$PATH:/b", "ls");
  expect(questions.filter((text) => /^# with PATH .*\nls$/.test(text))).toHaveLength(2);

  h.writeConfig({ permissions: { deny: ["bash(rm)"] } });
  const denied = await session.turn([shell("rm sub/a")], "allow");
  expect([denied.questions, denied.results[0].ok, h.exists("sub/a")]).toEqual([[], false, true]);

  h.model.script("Hello.");
  const withoutBash = await (await h.connect()).createSession({ cwd: h.project, disableTools: ["bash"] });
  await withoutBash.send("Hi.");
  expect(h.model.lastRequest.tools).not.toContain("shell");
});

test("jobs are read, outlive a cancel, and end when stopped, with their session and after a kill", async () => {
  const h = await startHearth();
  const session = await openSession(h, { autoApprove: true });
  const start = (name) => {
    const command = `echo $$ > ${name}; echo ready; until test -e go; do sleep 0.02; done; seq 200000; echo end; sleep 60`;
    return shell({ command, background: true, wait_for: "ready" });
  };
  const pid = (name) => Number(h.read(name));

  const turnId = await session.start({ calls: [start("one"), shell("touch waiting; sleep 60")] });
  await until(() => h.exists("waiting"));
  await session.cancel();
  expect(texts(await session.finish(turnId))[0]).toBe("ready\n[job 1: running]");
  h.write({ go: "" });
  const [flood, nothing, failed, list, unknown] = texts(
    await session.turn(
      [
        { job: 1, wait_for: "end", timeout_ms: 15_000 },
        { job: 1, wait_for: "end", timeout_ms: 20 },
        { command: "echo no; exit 4", background: true, wait_for: "yes" },
        {},
        { job: 9 },
      ].map(shell),
    ),
  );
  expect(flood).toMatch(/^1\n2\n.*left out.*200000\nend\n\[For the rest.*\]\n\[job 1: running\]$/s);
  expect(nothing).toBe("[No new output.]\n[The awaited text did not appear.]\n[job 1: running]");
  expect(failed).toContain("[job 2: exit code 4]");
  expect(list).toMatch(/^job 1 \(running\): echo.*\njob 2 \(exit code 4\)/);
  expect(unknown).toContain("There is no job 9");

  const [name] = (await h.cli(["jobs"])).stdout.split(" ");
  expect((await h.cli(["jobs", "output", name])).stdout).toMatch(/200000\nend\n$/);
  expect((await h.cli(["jobs", "stop", name])).stderr).toContain("stopped");
  await session.turn([start("three"), start("four"), shell({ job: 3, stop: true })]);
  expect(["one", "three", "four"].map(pid).map(isAlive)).toEqual([false, false, true]);

  await (await openSession(h, { autoApprove: true })).turn([start("other")]);
  await (await h.connect()).call("session/delete", { sessionId: name.split(":")[0] });
  expect(["four", "other"].map(pid).map(isAlive)).toEqual([false, true]);
  await h.killDaemon();
  await h.cli(["daemon", "start"]);
  expect(isAlive(pid("other"))).toBe(false);
});

test("a job keeps the daemon from idling out until it ends", async () => {
  const h = await startHearth({ config: { idleExitSeconds: 0.3 } });
  const command = "echo $PPID > daemon; sleep 1.2; touch finished";
  h.model.script({ calls: [shell({ command, background: true })] }, "Started.");
  await h.cli(["run", "--yolo", "Go."]);
  await until(() => h.exists("finished"));
  await until(() => !isAlive(Number(h.read("daemon"))));
});
