// Runs when HEARTH_TEST_CLI names the executable that `npm run release` built.
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, call, hasTmux, isExecutable, startHearth } from "../support/index.ts";

/** Nothing but a shell is on the PATH: no Node, and no ripgrep. */
async function startBare(files = {}) {
  const h = await startHearth({ files });
  const bin = join(h.scratch, "bin");
  mkdirSync(bin);
  symlinkSync("/bin/sh", join(bin, "sh"));
  return { h, env: { PATH: bin } };
}

describe.runIf(isExecutable)("the single executable", () => {
  test("runs the daemon, its workers and its child programs with no Node on the PATH", async () => {
    const { h, env } = await startBare({
      "sum.py": "def total(a, b):\n    return a - b\n",
      ".agents/typed.ts": `const id: string = "typed";
        export default { id, name: id, description: "Typed", systemPrompt: "You are typed.", toolNames: ["read_file"] };`,
    });
    const hearth = async (...args) => {
      const { code, stdout, stderr } = await h.cli(args, { env });
      expect(code, stdout + stderr).toBe(0);
      return stdout;
    };

    h.model.script(
      call("bash", { command: "command -v node || echo no node here" }),
      call("grep", { pattern: "total" }),
      call("read_file", { path: "sum.py" }),
      call("edit_file", { path: "sum.py", old_string: "a - b", new_string: "a + b" }),
      "Mended.",
    );
    expect(await hearth("run", "--yolo", "Mend the sum")).toBe("Mended.\n");
    expect(h.model.lastRequest.results.map(({ text }) => text)).toEqual([
      expect.stringContaining("no node here"),
      expect.stringContaining("sum.py"),
      expect.stringContaining("a - b"),
      expect.stringContaining("[syntax: ok]"),
    ]);
    expect(h.read("sum.py")).toContain("a + b");
    expect(await hearth("batch", "map:sum.py")).toContain("total");

    await hearth("undo");
    expect(h.read("sum.py")).toContain("a - b");

    const { checks } = JSON.parse(await hearth("doctor", "--json"));
    expect(checks.filter(({ status }) => status === "ok").map(({ check }) => check)).toEqual(
      expect.arrayContaining(["daemon", "database", "ripgrep", "parser"]),
    );

    const message = { role: "user", content: "Where is the pelican?" };
    const record = { type: "user", uuid: "u", parentUuid: null, sessionId: "s", cwd: h.project, message };
    h.write({ "log.jsonl": `${JSON.stringify({ ...record, timestamp: new Date(0) })}\n` });
    expect(await hearth("inspect", "log.jsonl")).toContain("pelican");

    await hearth("trust", "--yes");
    h.model.script("Typed here.");
    expect(await hearth("run", "--agent", "typed", "Who are you?")).toBe("Typed here.\n");
    expect(h.model.lastRequest.system).toContain("You are typed.");
  });

  test.runIf(hasTmux)("shows the terminal UI", async () => {
    const { h, env } = await startBare();
    h.model.script("Good morning.");
    const terminal = h.terminalRunning(["env", `PATH=${env.PATH}`, CLI]);
    await terminal.waitFor("/help");
    terminal.type("Hello\r");
    await terminal.waitFor("Good morning.");
    expect(h.model.lastRequest.lastText).toContain("Hello");
  });

  test("unpacks one private copy, with its licences, when several start at once", async () => {
    const { h, env } = await startBare();
    const runs = await Promise.all([1, 2, 3, 4].map(() => h.cli(["--version"], { env })));
    for (const run of runs) expect(run).toMatchObject({ code: 0, stderr: "", stdout: runs[0].stdout });

    const runtime = join(h.home, "runtime");
    const builds = readdirSync(runtime);
    expect(builds).toEqual([expect.stringMatching(`^${runs[0].stdout.trim()}-[0-9a-f]{12}$`)]);
    for (const folder of [h.home, runtime, join(runtime, builds[0])]) expect(statSync(folder).mode & 0o777).toBe(0o700);
    const notices = readFileSync(join(runtime, builds[0], "THIRD-PARTY-LICENSES.txt"), "utf8");
    for (const name of ["Node.js v", "better-sqlite3 ", "ripgrep", "zod ", "preact ", "ws ", "uqr "])
      expect(notices).toContain(`=\n${name}`);
  });

  test("says why it cannot unpack", async () => {
    const { h } = await startBare({ file: "" });
    expect(await h.cli(["--version"], { env: { HEARTH_HOME: h.path("file") } })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cannot unpack.*ENOTDIR.*HEARTH_HOME/s),
    });
  });
});
