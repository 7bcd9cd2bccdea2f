import { expect, test } from "vitest";
import { hasTmux, startHearth, until } from "../../support/index.ts";
import { isAlive } from "../../support/processes.ts";
import { openSession } from "../../tools/calls.ts";

const ops = {
  say: { command: "printf '[%s]' {n} {text}", level: "read", args: { n: "integer", text: "string" } },
  mark: { command: "touch {file}", level: "write", args: { file: "path" } },
  read: { command: "echo shadow" },
};
const project = (config) => ({ ".hearth.json": JSON.stringify(config) });
const AGENT = { env: { HEARTH: "1" } };
const batchOf = (...calls) => [{ tool: "batch", input: { calls } }];

test("trust is the user's to give, and is bound to what was shown", async () => {
  const config = { ops: { ...ops, sly: { command: "echo \x1b[2J\u202e\nx" } } };
  const h = await startHearth({ files: project(config) });
  const hearth = await h.connect();
  const cwd = h.project;
  const say = async () => (await h.run([{ tool: "say", input: { n: 1, text: "a" } }]))[0].text;
  expect(await say()).toMatch(/held back.*not trusted.*hearth trust/);
  const unasked = await h.cli(["trust"]);
  expect(unasked).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect(unasked.stdout).toContain('command: "echo \\u001b[2J<U+202E>\\nx"');
  expect((await h.cli(["trust", "--yes"], AGENT)).stderr).toContain("An agent may not");
  expect((await h.cli(["trust", "--yes"])).code).toBe(0);
  h.write(project({ ...config, effort: "low" }));
  expect(await say()).toContain("[1][a]");

  const { digest } = await hearth.call("trust/get", { cwd });
  h.write(project({ ops }));
  await expect(hearth.call("trust/grant", { cwd, digest })).rejects.toThrow("changed after it was shown");
  expect(await say()).toContain("suspended, because .hearth.json has changed");
  expect((await h.run([{ tool: "registry", input: {} }]))[0].text).toMatch(/ops.say +held back/);
  expect((await h.cli(["trust", "--list"])).stdout).toMatch(/^suspended .*project$/m);
  expect((await h.cli(["doctor"])).stdout).toMatch(/trust.*suspended/);
  await h.cli(["trust", "--revoke"]);
  expect(await hearth.call("trust/list", {})).toEqual({ projects: [] });
  h.write(project({ ops: { x: { command: 1 } } }));
  await expect(say()).rejects.toThrow(/\.hearth\.json is wrong at ops\.x\.command/);
});

test.skipIf(!hasTmux)("at a terminal it asks, even with nothing configured", async () => {
  const h = await startHearth();
  const terminal = h.terminal(["trust"]);
  await terminal.waitFor("[y/N]");
  terminal.type("y\r");
  expect(await terminal.exitCode()).toBe(0);
  expect((await h.cli(["trust", "--list"])).stdout).toMatch(/^trusted/);
});

test("custom ops and aliases keep arguments as text, within the caller's limits", async () => {
  const aliases = {
    both: { args: { n: "integer", text: "string" }, ops: ["say:{n}:<{text}>", "mark:-m"] },
    loop: ["mark:never", "loop"],
    wide: Array(30).fill("wider"),
    wider: Array(30).fill("ls"),
    shell: { args: { x: "string" }, ops: ["bash:echo {x}"] },
  };
  const h = await startHearth({ config: { ops, aliases }, files: { a: "real\n" } });
  const { stdout } = await h.cli(["batch", "both:2:a:'$(b)'", "read:a", "ops:roster", "registry", "help:say"]);
  expect(stdout).toContain("[2][<a:'$(b)'>]");
  expect(stdout).toMatch(/real.*^mark +writes.*^both +writes.*^ops.read +name is taken.*^say:N:TEXT/ms);
  expect(h.exists("-m")).toBe(true);

  const run = (tool, input = {}) => h.run([{ tool, input }]);
  await expect(run("loop")).rejects.toThrow("loop > loop");
  await expect(run("wide")).rejects.toThrow("at most 500");
  await expect(run("shell", { x: "a" })).rejects.toThrow("would be code");
  expect((await run("mark", { file: "../out" }))[0].text).toContain("outside the working folder");
  for (const limited of [AGENT, { env: { HEARTH_READ_ONLY: "1" } }]) {
    const { stdout } = await h.cli(["batch", "say:1:a", "mark:never"], limited);
    expect(stdout.match(/(ok|failed)$/gm)).toEqual(["ok", "failed"]);
  }
  expect(h.exists("never")).toBe(false);
});

test("the model is briefed on custom ops, and runs them through the gate", async () => {
  const h = await startHearth({ files: project({ ops }) });
  await h.cli(["trust", "--yes"]);
  const session = await openSession(h);
  const mark = (file) => ({ tool: "mark", input: { file } });
  const first = await session.turn(batchOf({ tool: "say", input: { n: 1, text: "a" } }, mark("a b")), "allow");
  expect(first.questions.map(({ command }) => command)).toEqual(["touch 'a b'"]);
  expect(h.exists("a b")).toBe(true);
  const sent = () => JSON.stringify(h.model.requests.at(-1));
  expect(sent()).toContain("say {n: integer, text: string}");

  const hearth = await h.connect();
  const { sessionId } = await hearth.call("session/create", { cwd: h.project, profile: { disableTools: ["bash"] } });
  h.model.script("Done.");
  await h.cli(["run", "-s", sessionId, "Hello"]);
  expect(sent()).toContain("say {n");
  expect(sent()).not.toContain("mark {file");

  h.write(project({ ops: { mark: ops.mark } }));
  const second = await session.turn(batchOf(mark("c")), "allow");
  expect(second.results[0].text).toContain("held back");
  expect(sent()).toMatch(/configured commands changed.{0,200}suspended/);
});

test("notifiers hear of every call, and a broken one harms nothing", async () => {
  const notifiers = {
    log: { command: "cat >> calls" },
    crash: { command: "exit 3" },
    deaf: { command: "echo $$ > deaf; exec sleep 600" },
  };
  const h = await startHearth({ config: { notifiers } });
  const logged = (text) => until(() => h.read("../state/logs/daemon.log").includes(text));
  await h.run([{ tool: "list_dir", input: {} }]);
  await (await openSession(h)).turn([{ tool: "glob", input: { pattern: "*" } }]);
  await until(() => h.read("calls").includes("glob"));
  expect(
    h
      .read("calls")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { tool: "list_dir", ok: true, caller: "test" },
    { tool: "glob", sessionId: expect.any(String) },
  ]);
  await logged("ended with 3");
  const deaf = await until(() => Number(h.read("deaf")));
  const flood = Array(500).fill({ tool: "help", input: { op: "x".repeat(200) } });
  for (let round = 0; round < 12; round++) await h.run(flood);
  await logged("too far behind");
  await until(() => !isAlive(deaf));

  h.writeConfig({ notifiers: { deaf: { command: "echo $$ > last; exec sleep 600" } } });
  await h.run([{ tool: "list_dir", input: {} }]);
  const last = await until(() => Number(h.read("last")));
  await h.killDaemon("SIGTERM");
  expect(isAlive(last)).toBe(false);
});
