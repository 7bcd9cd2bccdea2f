import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { seatbeltOptions } from "../../../tools/sandbox/seatbelt.ts";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import { startHearth, until } from "../../support/index.ts";
import { openSession, runTool } from "../calls.ts";
import { startRepository } from "../repositories.ts";

const hasBubblewrap = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;
const GIT = "git -c user.name=T -c user.email=t@example.com -c protocol.file.allow=always";

/** The commands that succeed, each tried in a subshell of one confined command. */
async function succeeding(h, commands, cwd = ".") {
  const command = commands.map((each, index) => `(${each}) >/dev/null 2>&1 && echo ${index}`).join("\n");
  const [{ text }] = await h.run([{ tool: "bash", input: { command: `${command}\ntrue` } }], cwd);
  expect(text).toMatch(/^(\d+\n)*\[exit code 0\]$/);
  return (text.match(/^\d+/gm) ?? []).map((index) => commands[index]);
}

/** Starts a server, and returns a command that connects to it. */
async function listen(address) {
  const server = createServer((socket) => socket.destroy()).listen(address);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return connectTo(address.path ?? { host: "127.0.0.1", port: server.address().port });
}

function connectTo(address) {
  return `node -e 'net.connect(${JSON.stringify(address)}, () => process.exit(0))'`;
}

describe.skipIf(!hasBubblewrap)("under bubblewrap", () => {
  test("a command writes only where it may, and reaches no secret, socket or port", async () => {
    const h = await startHearth({ files: { ".hearth.json": '{"sandbox": false, "sandboxNetwork": true}' } });
    // On the PATH the scratch folder stays visible, read-only, as it would anywhere but in /tmp.
    h.env.PATH += `:${h.scratch}`;
    h.env.HEARTH_SOCKET = join(h.scratch, "chosen.sock");
    h.write({ "../user/.ssh/id": "key", "../user/notes": "", "../user/cache/a": "" });
    const config = { sandbox: true, sandboxFolders: ["~/cache"] };
    h.writeConfig(config);
    await h.cli(["daemon", "start"]);
    const port = await listen({ host: "127.0.0.1", port: 0 });
    const allowed = ["touch made", "touch ~/cache/b", "cat ~/notes", "mktemp", "cat .hearth.json"];
    const refused = [
      "touch ~/notes",
      "touch ../beside",
      "cat ~/.ssh/id",
      `cat ${h.configPath}`,
      `kill -0 ${process.pid}`,
      "echo >> .hearth.json",
      "rm .hearth.json",
      "rmdir .mcp.json; echo > .mcp.json",
      "mkdir -p .agents/a",
      "mkdir -p .hearth/a",
      "git init",
      connectTo(h.socket),
      await listen({ path: join(h.userHome, "agent.sock") }),
    ];
    expect(await succeeding(h, [...allowed, ...refused, port])).toEqual(allowed);
    expect(readdirSync(h.project).sort()).toEqual([".hearth.json", "made"]);
    expect((await runTool(h, "bash", { command: "touch ~/notes" })).text).toMatch(/Read-only.*sandbox, which may be/s);
    expect((await h.cli(["doctor"])).stdout).toMatch(/sandbox +on, without network/);

    h.writeConfig({ ...config, sandboxNetwork: true });
    expect(await succeeding(h, [...refused, port])).toEqual([port]);

    const agent = await h.connect({ env: { HEARTH: "1" } });
    for (const settings of [{ sandbox: false }, { sandboxNetwork: true }, { sandboxFolders: ["/"] }]) {
      await expect(agent.call("session/create", { cwd: h.project, settings })).rejects.toThrow("An agent may not");
    }
    symlinkSync("made", h.path(".mcp.json"));
    expect((await runTool(h, "bash", { command: "true" })).text).toMatch(/Not run.*\.mcp\.json.*symbolic link/);
  });

  test("git stashes and cleans around the guarded names, and a push owns up to setting no upstream", async () => {
    const { h, sh, text } = await startRepository({
      config: { sandbox: true },
      files: { a: "a", ".gitignore": "remote" },
    });
    sh("git add .; git commit -qm a; git init -q --bare remote; git remote add origin remote; echo b | tee a b");
    const commands = [`${GIT} stash -u`, "git clean -fd", "touch .agents/a"];
    expect(await succeeding(h, commands)).toEqual(commands.slice(0, 2));
    expect([h.read("a"), h.exists("b")]).toEqual(["a", false]);
    expect(await text("git-push")).toMatch(/^Pushed.*No upstream was set/s);
  });

  test("git commits, but its config and hooks stay as they are, also in submodules and worktrees", async () => {
    const h = await startHearth({ config: { sandbox: true } });
    const setUp = `git init -q ../lib && ${GIT} -C ../lib commit -q --allow-empty -m a && git init -q &&
      ${GIT} submodule -q add ../lib deps/lib && ${GIT} commit -qm a && git worktree add -q tree &&
      git config core.hooksPath tools/hooks && echo tree > .git/info/exclude`;
    execFileSync("sh", ["-c", setUp], { cwd: h.project, env: h.env });
    const before = readdirSync(h.path(".git"));
    h.env.PATH = `${h.path("bin")}:${h.env.PATH}`;
    const allowed = [
      `touch a && git add -A && ${GIT} commit -m b`,
      `${GIT} -C deps/lib commit --allow-empty -m b`,
      `${GIT} -C tree commit --allow-empty -m b`,
    ];
    const refused = [
      "git config a.b c",
      "git -C deps/lib config a.b c",
      "touch .git/hooks/pre-commit",
      "touch .git/modules/deps/lib/hooks/pre-commit",
      "mkdir -p tools/hooks/a",
      "ln .git/config linked",
      ...[".git/commondir", ".git/worktrees/tree/commondir", "tree/.git", "deps/lib/.git"].map((to) => `echo > ${to}`),
      ...[".git", ".git/modules", "deps"].map((path) => `mv ${path} moved`),
    ];
    expect(await succeeding(h, [...allowed, ...refused])).toEqual(allowed);
    expect(readdirSync(h.path(".git"))).toEqual(before);
    expect((await runTool(h, "bash", { command: "git ls-files" })).text).toBe(
      ".gitmodules\na\ndeps/lib\n[exit code 0]",
    );
    expect(await succeeding(h, ["git status", "echo > .git"], "tree")).toEqual(["git status"]);

    // Undo runs git unconfined after each command.
    const planted = `mkdir bin; printf '#!/bin/sh\\ntouch ${h.userHome}/ran' > bin/git; chmod +x bin/git`;
    expect(await succeeding(h, [planted])).toEqual([planted]);
    expect(readdirSync(h.userHome)).toEqual([]);
  });

  test("--sandbox covers shell, jobs, ops and validators, and a timeout ends the whole tree politely", async () => {
    // In a script, because the gate would ask about a command that names .agents.
    const job = "echo up; until test -e ../go; do sleep 0.02; done; mkdir -p ../.agents/a";
    const h = await startHearth({ files: { "sub/a": job } });
    const leak = (name) => `touch ${h.userHome}/${name}`;
    h.writeConfig({
      ops: { leak: { command: leak("op") } },
      validators: { leak: { glob: "*.txt", command: `touch validated; ${leak("validator")}; true {file}` } },
    });
    await startDaemonWithHeldTimer(h, 400, "sub/begun");
    const stubborn = `trap 'sleep 0.1; : > cleaned' TERM; sleep 60 & setsid env -i flock held sh -c ': > sub/begun; sleep 60' & wait`;
    const calls = [
      { tool: "shell", input: { command: `cd sub; export A=1; ${leak("shell")}` } },
      { tool: "shell", input: { command: "sh a", background: true, wait_for: "up" } },
      { tool: "shell", input: { command: "echo $A; ls" } },
      { tool: "batch", input: { calls: [{ tool: "leak" }] } },
      { tool: "write_file", input: { path: "a.txt", content: "a" } },
      { tool: "bash", input: { command: stubborn, timeout_ms: 400 } },
      { tool: "bash", input: { command: "flock -n held touch go" } },
      { tool: "shell", input: { job: 1, timeout_ms: 10_000 } },
    ];
    h.model.script({ calls }, "Done.");
    await h.cli(["run", "--sandbox", "--yolo", "Go."]);
    const results = h.model.lastRequest.lastResults.map(({ text }) => text);
    expect(results[2]).toBe("1\na\n[exit code 0]");
    expect(results[3]).toContain("sandbox, which may be why");
    expect(results[7]).toMatch(/Read-only.*job 1: exit code 1.*sandbox/s);
    expect(readdirSync(h.userHome)).toEqual([]);
    expect(readdirSync(h.project).sort()).toEqual(["a.txt", "cleaned", "go", "held", "sub", "validated"]);
  });

  test("a confined job may start unasked, and after a kill it is ended and its placeholders go", async () => {
    const h = await startHearth();
    const session = await openSession(h, { sandbox: true, sandboxAutoApprove: true });
    const command = "flock held sh -c 'echo up; sleep 60'";
    const calls = [{ tool: "shell", input: { command, background: true, wait_for: "up" } }];
    expect(await session.turn(calls)).toMatchObject({ questions: [], results: [{ ok: true }] });
    expect((await (await openSession(h, { sandboxAutoApprove: true })).turn(calls)).questions).toHaveLength(1);
    await h.killDaemon();
    h.writeConfig({ sandbox: true });
    await until(async () => (await h.cli(["batch", "bash:flock -n held true"])).code === 0);
    expect(readdirSync(h.project)).toEqual(["held"]);
  });
});

test.skipIf(process.platform !== "linux")("without bubblewrap nothing runs, not even the project's own", async () => {
  const h = await startHearth({ config: { sandbox: true }, files: { "bin/bwrap": "#!/bin/sh\n: > ran\n" } });
  chmodSync(h.path("bin/bwrap"), 0o755);
  mkdirSync(h.path("../empty"));
  const env = { PATH: `${h.path("bin")}:${h.path("../empty")}` };
  const { code, stdout } = await h.cli(["batch", "bash:echo > ran"], { env });
  expect([code, h.exists("ran")]).toEqual([1, false]);
  expect(stdout).toContain("Install the package bubblewrap");
});

test("Seatbelt's profile takes paths as parameters, and denies after it allows", () => {
  const layout = { writable: ['/a") (allow default'], guarded: ["/g"], pinned: [], hidden: ["/h"] };
  const [, profile, ...parameters] = seatbeltOptions(layout, false);
  expect(profile).not.toMatch(/allow default|network/);
  expect(profile).toMatch(/allow file-write\* .*"P1".*\n\(deny file-write\* .*"P2"/);
  expect(parameters.slice(0, 2)).toEqual(['-DP1=/a") (allow default', "-DP2=/g"]);
});

test("Seatbelt opens what mktemp makes in the user's temporary folder, and no cache or project there", () => {
  const layout = { writable: [], hidden: [], guarded: [], pinned: [] };
  const [, profile, project] = seatbeltOptions(layout, false, ["/p"]);
  const allowed = new RegExp(/regex #"(.*)"/.exec(profile)[1]);
  const isOpen = (name) => allowed.test(`/private/var/folders/ab/cdef/T/${name}`);
  expect(["tmp.a1B2c3D4e5", "tmp.a1B2c3D4/file", "job.XXXX.a1B2c3D4"].filter(isOpen)).toHaveLength(3);
  expect(["", "xcrun_db", "com.apple.Terminal", "hearth-sandbox-a1B2c3"].filter(isOpen)).toEqual([]);
  expect(profile).toMatch(/regex.*\n\(deny file-write\* .*"P1"/);
  expect(project).toBe("-DP1=/p");
});
