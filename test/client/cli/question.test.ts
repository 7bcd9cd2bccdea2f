import { describe, expect, test } from "vitest";
import { CLI, call, deferred, hasTmux, startHearth, until } from "../../support/index.ts";

const files = { "size.txt": "size=1\n" };
const edit = call("edit_file", { path: "size.txt", old_string: "size=1", new_string: "size=2" });
const read = call("read_file", { path: "size.txt" });
const write = (path) => call("write_file", { path, content: "new\n" });
const QUESTION = /\[y\]/g;

/** Waits until the terminal has asked for the nth time. */
function asked(terminal, count = 1) {
  return until(() => terminal.screen().match(QUESTION)?.length === count && terminal.screen());
}

test("with no terminal the answer is no, and both the user and the model learn why", async () => {
  const h = await startHearth({ files });
  h.model.script(read, edit, "I was not allowed.");
  const { stdout, stderr } = await h.cli(["grow it"], { stdin: "y\n" });
  expect(stdout).toBe("I was not allowed.\n");
  expect(stderr).toContain("--yolo");
  expect(h.model.lastRequest.lastResults).toMatchObject([
    { ok: false, text: expect.stringMatching(/terminal|nobody/i) },
  ]);
  expect(h.read("size.txt")).toBe("size=1\n");
});

test("--yolo covers writes in the folder, and none outside it", async () => {
  const h = await startHearth();
  h.model.script(write("inside.txt"), write("../outside.txt"), "Done.");
  await h.cli(["--yolo", "write both"]);
  expect([h.exists("inside.txt"), h.exists("../outside.txt")]).toEqual([true, false]);
});

describe.skipIf(!hasTmux)("on a terminal", () => {
  test("a question that comes after the terminal was closed waits", async () => {
    const h = await startHearth({ files });
    const closed = deferred();
    h.model.script({ calls: [{ tool: "bash", input: { command: "true" } }], hold: closed.promise });
    const terminal = h.terminal(["run", "go"]);
    await h.model.request(0);
    terminal.close();
    await until(async () => /0 other clients/.test((await h.cli(["daemon", "status"])).stdout));
    closed.resolve();
    await until(async () => (await h.cli(["approvals"])).stdout.includes("true"));
    expect((await h.cli(["sessions"])).stdout).toContain("waiting");
  });

  test("an edit shows its diff, and yes allows that edit alone", async () => {
    const h = await startHearth({ files });
    h.model.script(read, edit, write("other.txt"), "Done.");
    const terminal = h.terminal(["grow it"]);
    expect(await asked(terminal)).toMatch(/1 +- size=1\n +1 \+ size=2/);
    expect(h.read("size.txt")).toBe("size=1\n");
    terminal.type("y\r");
    await asked(terminal, 2);
    terminal.type("n\r");
    expect(await terminal.exitCode()).toBe(0);
    expect(h.read("size.txt")).toBe("size=2\n");
    expect(h.exists("other.txt")).toBe(false);
    expect(h.model.lastRequest.lastResults).toMatchObject([{ ok: false }]);
  });

  test("always covers later writes in the folder, but no command and no write outside", async () => {
    const h = await startHearth();
    h.model.script(write("one"), write("two"), call("bash", { command: "touch three" }), write("../four"), "Done.");
    const terminal = h.terminal(["write them"]);
    await asked(terminal);
    terminal.type("a\r");
    expect(await asked(terminal, 2)).toContain("touch three");
    terminal.type("n\r");
    expect(await asked(terminal, 3)).toMatch(/outside/i);
    terminal.type("n\r");
    expect(await terminal.exitCode()).toBe(0);
    expect(["one", "two", "three", "../four"].filter((path) => h.exists(path))).toEqual(["one", "two"]);
  });

  test("a command cannot disguise itself, and Ctrl-C at the question runs nothing", async () => {
    const h = await startHearth();
    h.model.script(call("bash", { command: "touch made #\r\x1b[2Kls" }));
    const terminal = h.terminal(["look around"]);
    expect(await asked(terminal)).toContain("touch made");
    terminal.press("C-c");
    expect(await terminal.exitCode()).toBe(130);
    expect(h.exists("made")).toBe(false);
  });

  test("what was typed before the question does not answer it", async () => {
    const h = await startHearth();
    const terminal = h.terminal(["make it"]);
    h.model.script(async () => {
      terminal.type("y\r");
      await terminal.waitFor(/^y$/m);
      return call("bash", { command: "touch made" });
    }, "Done.");
    await asked(terminal);
    terminal.type("n\r");
    expect(await terminal.exitCode()).toBe(0);
    expect(h.exists("made")).toBe(false);
  });

  test.each(["> answer.txt", "< /dev/null"])("with %s there is no question, and the answer is no", async (redirect) => {
    const h = await startHearth();
    h.model.script(write("made"), "Refused.");
    const terminal = h.terminalRunning(["sh", "-c", `"$0" run write ${redirect}`, CLI]);
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.screen()).not.toMatch(QUESTION);
    expect(h.exists("made")).toBe(false);
  });
});

test("a denial under --yolo names the rule behind it", async () => {
  const h = await startHearth({ config: { permissions: { deny: ["read(.env)"] } } });
  h.model.script(call("bash", { command: "cat $NAME" }), "Done.");
  expect((await h.cli(["--yolo", "go"])).stderr).toContain("read(.env)");
});
