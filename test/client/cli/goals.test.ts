import { expect, test } from "vitest";
import { CHECK, FILES, write } from "../../daemon/goals/goal-rig.ts";
import { API_KEY, call, deferred, startHearth, until } from "../../support/index.ts";
import { startRepository } from "../../tools/repositories.ts";

const GOAL = ["run", "-y", "--until", CHECK];
const NO_KEY = { env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined } };
const lastLine = (stdout) => JSON.parse(stdout.trimEnd().split("\n").at(-1));

test("a goal shows its limits, each check and a receipt, and exits by its outcome", async () => {
  const h = await startHearth({ files: FILES });
  h.model.script("It works.", write("fixed"), "Now it does.");
  const met = await h.cli([...GOAL, "--timeout", "2h", "Fix it."]);
  expect(met).toMatchObject({ code: 0, stdout: "Now it does.\n" });
  expect(met.stderr).toMatch(
    /only in the environment.*hearth login.*\nGoal: sh check.sh · at most 10 tries, \$10.*2h.*not ok: broken.*Goal met/s,
  );
  expect((await h.cli(["attach"])).stderr).toMatch(/Goal: sh check.sh.*not ok: broken.*Goal met/s);

  h.writeConfig({ apiKey: API_KEY, baseURL: h.model.url });
  h.model.script("Surely.");
  const lost = await h.cli(["run", "--json", "--until", "false", "--tries", "1", "Fix it."]);
  expect(lost.code).toBe(3);
  expect(lost.stderr).not.toContain("hearth login");
  expect(lastLine(lost.stdout)).toMatchObject({ type: "turn.ended", reply: "Surely.", receipt: { isMet: false } });
});

test("an attached goal outlives its daemon, and one that lacks a key does not hang a script", async () => {
  const h = await startHearth({ files: FILES });
  const never = deferred().promise;
  h.model.respond(() => never);
  const running = h.spawnCli([...GOAL, "Fix it."]);
  await until(() => h.model.requests.length === 1);
  h.write({ "app.txt": "fixed\n" });
  h.model.respond(() => "Done.");
  await h.killDaemon();
  expect(await running.finished).toMatchObject({ code: 0, stderr: expect.stringContaining("Goal met") });

  h.model.respond(() => never);
  const started = await h.cli([...GOAL, "-d", "--budget", "2.50", "Again."]);
  expect(started.stderr).toContain("at most 10 tries, $2.50");
  await until(() => h.model.requests.length === 3);
  await h.killDaemon();
  h.model.respond(() => "Done.");
  const id = started.stdout.trim();
  expect(await h.cli(["attach", id], NO_KEY)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("hearth unpause"),
  });
  expect((await h.cli(["unpause", id], NO_KEY)).code).toBe(3);
  expect(await h.cli(["unpause", id])).toMatchObject({ code: 0, stderr: expect.stringContaining("goes on") });
  expect((await h.cli(["attach", id])).code).toBe(0);
});

test("a sleeping goal says until when, outlives a stop, and ends at Ctrl-C", async () => {
  const h = await startHearth({ files: FILES });
  h.model.respond(() => ({ error: { status: 429, headers: { "retry-after": "3600" } } }));
  const { child, output, finished } = h.spawnCli([...GOAL, "Fix it."]);
  await until(() => output.stderr.includes("Sleeping until"));
  await h.killDaemon("SIGTERM");
  await until(() => output.stderr.split("Sleeping until").length > 2);
  child.kill("SIGINT");
  expect(await finished).toMatchObject({ code: 130, stderr: expect.stringContaining("Goal not met (cancelled)") });
});

test("a run's rules and limits add to the session's, hold for sub-agents, and are not kept", async () => {
  const h = await startHearth();
  const touch = (name) => call("bash", { command: `touch ${name}` });
  const rules = ["--allow", "bash(touch)", "--deny", "bash(touch b)", "--deny", "bash(touch c)"];
  const spawn = call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Touch." }] });
  h.model.script(touch("a"), touch("b"), spawn, touch("c"), touch("d"), "Touched.", "Done.");
  expect((await h.cli(["run", ...rules, "Touch."])).code).toBe(0);
  const hearth = await h.connect();
  const [{ sessionId }] = (await hearth.call("session/list", {})).sessions;
  expect((await hearth.call("config/get", { sessionId })).settings.permissions).toEqual({});

  await hearth.call("permissions/add", { sessionId, scope: "session", effect: "deny", rule: "bash(touch e)" });
  h.model.script(touch("e"), touch("b"));
  expect((await h.cli(["-c", "--allow", "bash(touch)", "--max-iterations", "2", "More."])).code).toBe(3);
  expect(["a", "b", "c", "d", "e"].filter((name) => h.exists(name))).toEqual(["a", "b", "d"]);

  expect(await h.cli(["--deny", "bash(", "Go."])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is no rule"),
  });
  expect((await h.cli(["--until", "true", "--tries", "5000", "Go."])).code).toBe(2);
  expect((await hearth.call("session/list", {})).sessions).toHaveLength(1);
});

test("a run can have another folder and more system prompt", async () => {
  const h = await startHearth({ files: { "app/a.txt": "", "lib/b.txt": "shared\n" } });
  h.model.script(call("read_file", { path: "../lib/b.txt" }), "Read.");
  const flags = ["-C", "app", "--add-dir", "lib", "--append-system-prompt", "Speak like a sailor."];
  expect((await h.cli([...flags, "Read it."])).stderr).toContain("✓");
  expect(JSON.stringify(h.model.lastRequest.body.system)).toContain("Speak like a sailor.");
  expect(await h.cli(["--add-dir", "gone", "Go."])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"gone"'),
  });
});

test("watches are added, listed, held and removed, and a sentence is still a prompt", async () => {
  const h = await startHearth();
  h.model.respond((request) => `Heard: ${request.lastText.split("\n").at(-1)}`);
  expect((await h.cli(["pause"])).code).toBe(0);
  const added = await h.cli(["watch", "add", "--cron", "0 3 1 1 *", "--max-firings", "4", "Look", "around."]);
  expect(added.stderr).toMatch(
    /next at .*At most 4 firings and \$10.*were paused (just now|\d+m ago)\..*hearth login/s,
  );
  const id = added.stdout.slice(0, 8);
  expect((await h.cli(["watch"])).stdout).toMatch(new RegExp(`${id}.*0 of 4.*Look around.`));
  expect((await h.cli(["daemon", "status"])).stdout).toContain("hearth unpause");

  expect((await h.cli(["watch", "add", "--cron", "often", "Look."])).code).toBe(2);
  const hearth = await h.connect();
  expect((await hearth.call("session/list", {})).sessions).toHaveLength(1);

  expect((await h.cli(["-c", "Hello."])).stderr).toContain(`hearth watch remove ${id}`);
  expect((await h.cli(["watch", "the", "feed"])).stdout).toBe("Heard: watch the feed\n");
  expect((await h.cli(["watch", "remove", id])).code).toBe(0);
  expect(await hearth.call("watch/list", {})).toEqual({ watches: [] });

  const session = await hearth.createSession({ cwd: h.project });
  const cancelling = new AbortController();
  const onEvent = ({ type }) => type === "turn.paused" && cancelling.abort();
  expect(await session.send("Go.", { until: { command: "true" }, onEvent, signal: cancelling.signal })).toMatchObject({
    status: "cancelled",
    receipt: { isMet: false },
  });
});

test("a fork keeps its added folders, and a receipt names the one that is no repository", async () => {
  const { h, client } = await startRepository({ files: { "../notes/a": "" } });
  const session = await client.createSession({ cwd: h.project });
  await session.update({ addDirs: [h.path("../notes")] });
  const { sessionId } = await client.call("session/fork", { sessionId: session.id });
  h.model.script(call("bash", { command: "touch b" }), "Done.");
  const { stderr } = await h.cli(["run", "--session", sessionId, "-y", "--until", "true", "Go."]);
  expect(stderr).toContain(`b added (incomplete: what commands changed in ${h.path("../notes")}, outside git,`);
});
