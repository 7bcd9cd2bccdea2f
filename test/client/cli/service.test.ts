import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { install, installationOn, remove } from "../../../client/cli/service/install.ts";
import { startGoals, write } from "../../daemon/goals/goal-rig.ts";
import { API_KEY, hasProgram, startHearth, until } from "../../support/index.ts";
import { startProgram } from "../../support/processes.ts";

const ODD = `a b%h&<$HOME>`;

/** Stand-ins that note their arguments, and fail for those that match FAILS. */
function managers(h) {
  const bin = join(h.scratch, "bin");
  mkdirSync(bin);
  const script = `#!/bin/sh\necho "$*" >> "$HOME/calls"\ncase "$*" in $FAILS) echo refused >&2; exit 1;; esac\n`;
  for (const name of ["systemctl", "launchctl"]) writeFileSync(join(bin, name), script, { mode: 0o755 });
  const calls = () => readFileSync(join(h.userHome, "calls"), "utf8");
  return { env: { ...h.env, PATH: bin + delimiter + h.env.PATH }, calls };
}

test.skipIf(process.platform !== "linux")(
  "the unit's own command resumes a goal, and fails only in a crash",
  async () => {
    const { h, model, begin, next } = await startGoals();
    const { env, calls } = managers(h);
    const folder = join(h.userHome, ".config/systemd/user");
    const refused = await h.cli(["service", "install"], { env: { ...env, FAILS: "*" } });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("No systemd runs") });
    expect((await h.cli(["service", "install"], { env: { ...env, FAILS: "*enable*" } })).code).toBe(1);
    expect(readdirSync(folder)).toEqual([]);
    expect((await h.cli(["service", "install"], { env })).stderr).toContain("loginctl enable-linger");
    const [name] = readdirSync(folder);
    const unit = readFileSync(join(folder, name), "utf8");
    expect(unit).not.toContain(API_KEY);

    const words = (key) =>
      [...unit.matchAll(new RegExp(`^${key}=(.*)`, "gm"))].flatMap(([, line]) =>
        line.match(/"[^"]*"/g).map((word) => JSON.parse(word)),
      );
    const [program, ...args] = words("ExecStart");
    const unitEnv = Object.fromEntries(words("Environment").map((pair) => pair.split(/=(.*)/, 2)));
    const boot = () => startProgram(program.slice(1), args, { cwd: h.userHome, env: unitEnv }).finished;
    expect(await boot()).toMatchObject({ code: 0, stderr: expect.stringContaining("already running") });

    model.script({ text: "Hm", hangAfter: 0 }, write("fixed"), "Done.");
    await begin();
    await until(() => model.requests.length === 1);
    await h.killDaemon();
    const service = boot();
    await until(() => h.read("app.txt") === "fixed\n");
    expect(await next("turn.ended")).toMatchObject({ status: "completed" });
    await h.cli(["daemon", "stop"]);
    expect((await service).code).toBe(0);

    expect((await h.cli(["service", "remove"], { env })).code).toBe(0);
    expect(readdirSync(folder)).toEqual([]);
    expect(calls()).toMatch(new RegExp(`--user enable --now ${name}\n.*--user disable --now ${name}\n`, "s"));
  },
);

test.skipIf(!hasProgram("systemd-analyze"))("systemd reads odd paths back as they were", async () => {
  const h = await startHearth();
  for (const odd of [ODD, `it's "\\"`]) {
    const program = join(h.scratch, odd);
    symlinkSync(process.execPath, program);
    const { text } = installationOn("linux", [program], { ...h.env, HEARTH_HOME: `${program}.home` });
    const path = join(h.scratch, "hearth.service");
    writeFileSync(path, text);
    const verify = (more) =>
      spawnSync("systemd-analyze", ["--user", "verify", path], {
        env: { ...h.env, XDG_RUNTIME_DIR: h.scratch, ...more },
        encoding: "utf8",
      });
    const { status, stderr } = verify({});
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining("hearth.service") });
    expect(verify({ SYSTEMD_LOG_LEVEL: "debug" }).stdout).toContain(`Environment: HEARTH_HOME=${program}.home\n`);
  }
});

test.skipIf(!hasProgram("python3"))("a launchd agent is a plist that holds odd paths", async () => {
  const h = await startHearth();
  const { env, calls } = managers(h);
  const [program, home] = [`/opt/${ODD}`, join(h.scratch, ODD)];
  const agent = installationOn("darwin", [program], { ...env, HEARTH_HOME: home, FAILS: "print*local*" });
  install(agent);
  const parse = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  expect(JSON.parse(execFileSync("python3", ["-c", parse, agent.path], { encoding: "utf8" }))).toMatchObject({
    ProgramArguments: [program, "service", "run"],
    EnvironmentVariables: { HEARTH_HOME: home },
    KeepAlive: { SuccessfulExit: false },
  });
  expect(installationOn("darwin", [program], env).path).not.toBe(agent.path);
  remove(installationOn("darwin", [program], { ...env, HEARTH_HOME: home }));
  expect(calls()).toMatch(/bootstrap gui\/\d+ .*\.plist\n.*bootout gui\/\d+\/local\.hearth-/s);
  expect(existsSync(agent.path)).toBe(false);
});

test("Windows and a path with a line break are refused", () => {
  expect(() => installationOn("win32", ["hearth"], {})).toThrow("Task Scheduler");
  expect(() => installationOn("linux", ["/a\nb"], { HOME: "/home/me" })).toThrow("control character");
});
