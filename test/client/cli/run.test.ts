import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, deferred, hasTmux, isAlive, ROOT, startHearth, until } from "../../support/index.ts";

const eventsIn = (stdout) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("the prompt", () => {
  test("is the arguments, with or without the keyword, and the files that they mention", async () => {
    const h = await startHearth();
    h.model.respond((request) => `Heard: ${request.lastText.split("\n").at(-1)}`);
    expect(await h.cli(["run", "fix", "the", "bug"])).toMatchObject({ code: 0, stdout: "Heard: fix the bug\n" });
    expect(await h.cli(["explain", "café"])).toMatchObject({ code: 0, stdout: "Heard: explain café\n" });
    expect(await h.cli(["run", "--", "--force", "why?"])).toMatchObject({ code: 0, stdout: "Heard: --force why?\n" });
    expect((await h.cli(["worktree", "list", "is", "slow"])).stdout).toBe("Heard: worktree list is slow\n");

    h.write({ "a b.txt": "milk\n", ".env": "hidden\n", key: "hidden\n" });
    h.write({ "src/b.ts": "", "types/c.ts": "", "node_modules/@src/ui/x": "", "docs/d.md": "" });
    h.writeConfig({ permissions: { ask: ["read(./key)"] } });
    const typed = 'See @"a b.txt", @src. Not @.env @key @b.txt @docs/e a@b.com @types/node @src/ui @vue/cli @ann';
    const { code, stderr } = await h.cli(["run", "--deny", "read(.env)", typed], { stdin: "@docs/d.md" });
    const sent = h.model.lastRequest.lastText;
    expect(code).toBe(0);
    expect(sent.match(/(?<=<attachment name=")[^"]+|milk|hidden/g)).toEqual(["a b.txt", "milk", "src"]);
    expect(stderr.match(/@\S+ (is not attached|attaches nothing)/g)).toEqual([
      "@.env is not attached",
      "@key is not attached",
      "@b.txt attaches nothing",
      "@docs/e attaches nothing",
    ]);
  });

  test("may come from stdin, or have stdin added to it", async () => {
    const h = await startHearth();
    h.model.respond(() => "ok");
    for (const args of [["run"], []]) {
      expect((await h.cli(args, { stdin: `\uFEFFQuestion ${args.length} about é\n` })).code).toBe(0);
      expect(h.model.lastRequest.userTexts.at(-1).trimEnd()).toBe(`Question ${args.length} about é`);
    }
    await h.cli(["explain this"], { stdin: "TypeError: x is undefined\n" });
    expect(h.model.lastRequest.lastText).toMatch(/explain this\n[\s\S]*TypeError: x is undefined/);
  });

  test("is refused when blank", async () => {
    const h = await startHearth();
    expect(await h.cli(["run", " "], { stdin: "\n" })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/prompt/),
    });
    expect(h.model.requests).toEqual([]);
  });

  test("a lone word close to a command gets a suggestion, and `run` sends it anyway", async () => {
    const h = await startHearth();
    for (const [typed, meant] of Object.entries({ deamon: "daemon", confg: "config", logn: "login" })) {
      const { code, stdout, stderr } = await h.cli([typed]);
      expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
      expect(stderr).toContain(`hearth ${meant}`);
    }
    expect(h.model.requests).toEqual([]);
    h.model.script("one", "two");
    expect((await h.cli(["run", "deamon"])).stdout).toBe("one\n");
    expect((await h.cli(["refactor"])).stdout).toBe("two\n");
  });
});

describe("output", () => {
  test("redirected, stdout is the final answer alone, and the rest is on stderr", async () => {
    const h = await startHearth({ files: { "notes.txt": "milk\n" } });
    const look = { thinking: "A private thought.", text: "Let me look.", ...call("read_file", { path: "notes.txt" }) };
    h.model.script(look, { text: ["You need ", "milk."], usage: { output: 301 } });
    const { code, stdout, stderr } = await h.cli(["What do I need?"]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: "You need milk.\n" });
    expect(stderr.split("\n").filter((line) => line.includes("notes.txt"))).toHaveLength(1);
    expect(stderr).toContain("321");
    expect(stderr).not.toContain("A private thought.");
    expect(stderr).not.toContain("\x1b");
  });

  test("a reply that was cut and asked for again is on stdout once", async () => {
    const h = await startHearth();
    h.model.script({ text: ["Half ", "an ", "answer"], cutAfter: 2 }, "The whole answer.");
    expect(await h.cli(["a question"])).toMatchObject({ code: 0, stdout: "The whole answer.\n" });
  });

  test("--thinking shows thinking on stderr", async () => {
    const h = await startHearth();
    h.model.script({ thinking: "Pondering.", text: "Yes." });
    const { stdout, stderr } = await h.cli(["--thinking", "Is it so?"]);
    expect(stdout).toBe("Yes.\n");
    expect(stderr).toContain("Pondering.");
  });

  test("--json prints the turn's events, one a line", async () => {
    const h = await startHearth();
    h.model.script(call("list_dir"), "Two\nlines");
    const { code, stdout } = await h.cli(["run", "--json", "look"]);
    const printed = eventsIn(stdout);
    const logged = await h.events(printed[0].sessionId);
    expect(code).toBe(0);
    expect(printed).toEqual(logged.slice(-printed.length));
    expect(printed.map((event) => event.type)).toEqual(expect.arrayContaining(["turn.started", "tool.finished"]));
    expect(printed.at(-1)).toMatchObject({ type: "turn.ended", status: "completed" });
  });

  test("a reader that goes away causes no stack trace", async () => {
    const h = await startHearth();
    h.model.script("An answer.");
    const { child, finished } = h.spawnCli(["run", "a question"]);
    child.stdout.destroy();
    expect((await finished).stderr).not.toContain("EPIPE");
  });

  test.skipIf(!hasTmux)("on a terminal text streams, and escape sequences in it stay text", async () => {
    const h = await startHearth();
    const { promise, resolve } = deferred();
    h.model.script({ text: ["First part. ", "\x1b[2K\rSecond part."], hangAfter: 1, resume: promise });
    const terminal = h.terminal(["run", "talk"]);
    expect(await terminal.waitFor("First part.")).not.toContain("Second");
    resolve();
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.screen().match(/(First|Second) part\./g)).toEqual(["First part.", "Second part."]);
  });
});

describe("continuing", () => {
  test("-c takes this folder's latest session, and -s any session by a prefix of its id", async () => {
    const h = await startHearth({ files: { "../other/file": "" } });
    h.model.respond(() => "ok");
    const said = () => h.model.lastRequest.userTexts.join("\n").match(/\b\w+(?= prompt\b)/g);
    const [{ sessionId }] = eventsIn((await h.cli(["--json", "first prompt"])).stdout);
    await h.cli(["second prompt"]);
    await h.cli(["-C", "../other", "distant prompt"]);

    await h.cli(["-c", "third prompt"]);
    expect(said()).toEqual(["second", "third"]);
    await h.cli(["-s", sessionId.slice(0, -2), "fourth prompt"]);
    expect(said()).toEqual(["first", "fourth"]);
    await h.cli(["-c", "fifth prompt"], { cwd: "../other" });
    expect(said()).toEqual(["distant", "fifth"]);
  });

  test("--yolo lasts for its own run", async () => {
    const h = await startHearth();
    h.model.script("ok", call("bash", { command: "touch made" }), "Refused.");
    await h.cli(["--yolo", "a question"]);
    await h.cli(["-c", "go on"]);
    expect(h.model.lastRequest.lastResults).toMatchObject([{ ok: false }]);
    expect(h.exists("made")).toBe(false);
  });

  test.each([
    [["-c"], /no session/i],
    [["-s", "nosuchid"], /nosuchid/],
    [["-C", "nowhere"], /nowhere/],
  ])("%j fails when there is no such thing, and sends nothing", async (flags, cause) => {
    const h = await startHearth();
    const { code, stdout, stderr } = await h.cli(["run", ...flags, "go on"]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toMatch(cause);
    expect(h.model.requests).toEqual([]);
  });
});

describe("Ctrl-C", () => {
  test("cancels the turn and ends its processes, and the session goes on", async () => {
    const h = await startHearth();
    h.model.script(call("bash", { command: "sleep 90 & echo $$ $! > pids; wait" }), "Still here.");
    const { child, finished } = h.spawnCli(["run", "--yolo", "--json", "wait"]);
    const pids = (await until(() => h.read("pids").match(/\d+/g))).map(Number);
    expect(pids.map(isAlive)).toEqual([true, true]);

    child.kill("SIGINT");
    const { code, stdout } = await finished;
    expect(code).toBe(130);
    expect(eventsIn(stdout).at(-1)).toMatchObject({ type: "turn.ended", status: "cancelled" });
    await until(() => !pids.some(isAlive));
    expect(await h.cli(["-c", "and now?"])).toMatchObject({ code: 0, stdout: "Still here.\n" });
  });

  test.skipIf(!hasTmux)("on a terminal hangs up on the model, and spares the daemon that it started", async () => {
    const h = await startHearth();
    h.model.script({ text: ["Starting", " never"], hangAfter: 1 });
    const terminal = h.terminal(["run", "talk"]);
    await terminal.waitFor("Starting");
    const pid = await h.daemonPid();
    terminal.press("C-c");
    expect(await terminal.exitCode()).toBe(130);
    await h.model.lastRequest.closed;
    expect(await h.daemonPid()).toBe(pid);
  });
});

describe("exit codes", () => {
  const refusal = { stop: "refusal", stopDetails: { type: "refusal", category: null, explanation: "Not that." } };

  test.each([
    ["a provider's error", 1, { error: { status: 404, message: "model: no such model" } }, /no such model/],
    ["a refusal", 3, refusal, /Not that\./],
    ["the iteration limit", 3, call("list_dir"), /maxIterations/],
  ])("%s is %i, with its cause on stderr", async (_name, expected, reply, cause) => {
    const h = await startHearth({ config: { maxIterations: 2 } });
    h.model.respond(() => reply);
    const { code, stdout, stderr } = await h.cli(["a question"]);
    expect({ code, stdout }).toEqual({ code: expected, stdout: "" });
    expect(stderr).toMatch(cause);
  });

  test.each([
    [["--frobnicate", "a question"], /--frobnicate[\s\S]*Usage/],
    [["run", "-Z", "a question"], /-Z[\s\S]*Usage/],
    [["help", "sesions"], /no command "sesions"/],
    [["worktree", "list", "--json"], /no command "worktree list".*`hearth batch git-worktrees`/],
    [["worktree", "remove", "3fa85c"], /`hearth discard ID`/],
    [["config", "--frobnicate"], /--frobnicate[\s\S]*Usage/],
    [["run", "a question", "--model"], /--model/],
    [["run", "-e", "huge", "a question"], /effort[\s\S]*xhigh/],
    [["run", "-c", "-s", "abc", "a question"], /--continue|-c\b/],
    [["daemon", "explode"], /start/],
  ])("%j is wrong usage", async (args, cause) => {
    const h = await startHearth();
    const { code, stdout, stderr } = await h.cli(args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toMatch(cause);
  });

  test("the version and help need no daemon", async () => {
    const h = await startHearth();
    const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    for (const args of [["--version"], ["version"], ["run", "--version"]]) {
      expect(await h.cli(args)).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
    }
    for (const args of [["--help"], ["help"], ["help", "help"], ["run", "-h"]]) {
      expect(await h.cli(args)).toEqual({ code: 0, stdout: expect.stringContaining("Usage"), stderr: "" });
    }
    expect(h.exists(h.home)).toBe(false);
  });
});

test("an empty reply is no success, and neither a guessed command nor a steer with no session costs a request", async () => {
  const h = await startHearth();
  const fails = (code, text) => ({ code, stdout: "", stderr: expect.stringContaining(text) });
  expect(await h.cli(["status"])).toMatchObject(fails(2, "`hearth daemon status`"));
  expect(await h.cli(["--steer", "use pnpm"])).toMatchObject(fails(2, "Add -c"));
  expect(h.model.requests).toEqual([]);
  h.model.script({ thinking: "Hm.", text: [] }, { text: [] });
  expect(await h.cli(["run", "Hello"])).toMatchObject(fails(3, "reply was empty"));
});

test("a slip before a command's verb, and UTF-16 on stdin, cost no request", async () => {
  const h = await startHearth();
  expect(await h.cli(["deamon", "stop"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("hearth daemon stop"),
  });
  const piped = await h.cli(["run"], { stdin: Buffer.from("\ufeffcafé", "utf16le") });
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining("UTF-16") });
  expect(h.model.requests).toEqual([]);
  h.model.script("Yes.");
  expect((await h.cli(["demon", "hunting"])).stdout).toBe("Yes.\n");
});
