import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI_COMMAND, call, deferred, hasTmux, startHearth, until } from "../../support/index.ts";
import { openChat, startChat, timesIn } from "./chat.ts";

const MARKDOWN = [
  "## Result",
  "See [the docs](https://example.test/docs) and `parse()`.",
  "",
  "1. First",
  "    - nested",
  "",
  "| Name | Size |\n| --- | --- |\n| a.ts | 12 |",
  "",
  '```ts\nconst answer = "yes"; // why\n```',
].join("\n");

describe.skipIf(!hasTmux)("in a terminal", () => {
  test("500 lines stream through three resizes with no clearing, and each is in the scrollback once", async () => {
    const { h, model, terminal } = await startChat({ columns: 80, rows: 24 });
    const written = join(h.scratch, "written");
    terminal.record(written);
    const lines = Array.from({ length: 500 }, (_, index) => `<${index}> ${"word ".repeat(index % 23)}end\n`);
    const resized = deferred();
    // Few frames, since the model shares this process and stands still during each look at the screen.
    model.script({ text: lines.join("").match(/.{1,900}/gs), pauseMs: 25, hangAfter: 26, resume: resized.promise });
    terminal.send("count");
    for (const [line, columns] of [
      [50, 120],
      [150, 70],
      [300, 120],
    ]) {
      await terminal.waitFor(`<${line}>`);
      terminal.resize(columns, 24);
    }
    resized.resolve();
    await terminal.waitFor(/<499>.*tokens in/s);
    await terminal.waitUntilGone("esc to stop");

    const screen = terminal.screen();
    expect(screen.match(/<\d+>/g)).toEqual(lines.map((_, index) => `<${index}>`));
    expect([timesIn(screen, "Writing"), timesIn(screen, "› count"), timesIn(screen, "Hearth")]).toEqual([0, 1, 1]);
    for (const clearing of ["\x1b[2J", "\x1b[3J", "\x1b[H"])
      expect(readFileSync(written, "utf8")).not.toContain(clearing);
  });

  test("no line is doubled in a terminal that is narrower than it has said so far", async () => {
    const h = await startHearth();
    const text = Array.from({ length: 8 }, (_, index) => `<${index}> ${"word ".repeat(21)}end\n`).join("");
    h.model.script({ text: text.match(/.{1,30}/gs), pauseMs: 25 });
    const terminal = h.terminalRunning(["sh", "-c", 'stty cols 120; exec "$@"', "sh", ...CLI_COMMAND], { columns: 70 });
    await terminal.waitFor("/help");
    terminal.type("count\r");
    await terminal.waitFor("<7>");
    expect(terminal.screen().match(/<[0-6]>/g)).toEqual(text.match(/<[0-6]>/g));
  });

  test("a 200-line paste in several reads is one input, and nothing is sent before Enter", async () => {
    const { model, terminal } = await startChat();
    const lines = Array.from({ length: 200 }, (_, index) => `row ${index}`);
    for (const piece of `\x1b[200~${lines.join("\r")}\x1b[201~`.match(/.{1,300}/gs)) terminal.type(piece);
    terminal.type(" and this");
    await terminal.waitFor(/200 lines\] and this/);
    expect(model.requests).toEqual([]);
    model.script("Got it.");
    terminal.press("Enter");
    await terminal.waitFor(/188 more lines.*Got it/s);
    expect(model.lastRequest.lastText).toBe(`${lines.join("\n")} and this`);
  });

  test("a paste keeps its tabs, also through the history, and one that is not marked is not sent", async () => {
    const { model, terminal } = await startChat();
    model.script("One.", "Two.", "Three.");
    terminal.type("\x1b[200~all:\r\tmake\x1b[201~\r");
    await terminal.waitFor("One.");
    terminal.press("Up", "Enter");
    await terminal.waitFor("Two.");
    terminal.type("first\r\tsecond\rthird\r");
    await terminal.waitFor(/› first *\n {2}⇥second *\n {2}third/);
    terminal.press("Enter");
    await terminal.waitFor("Three.");
    expect(model.lastRequest.userTexts).toEqual(["all:\n\tmake", "all:\n\tmake", "first\n\tsecond\nthird"]);
  });

  test("the cursor is right among wide characters in 20 columns", async () => {
    const { model, terminal } = await startChat({ columns: 20 });
    const cursorAt = (column) => until(() => terminal.state("cursor_x") === String(column));
    terminal.type("設定，確認👍🏽");
    await cursorAt(14);
    terminal.press("Left", "Left");
    await cursorAt(10);
    terminal.press("BSpace");
    await cursorAt(8);
    expect(terminal.visible().split("\n")[Number(terminal.state("cursor_y"))]).toBe("› 設定，認👍🏽");
    model.script("好");
    terminal.press("Enter");
    expect((await model.request(0)).lastText).toBe("設定，認👍🏽");
  });

  test("escape sequences and carriage returns are shown as text, so an approval cannot be disguised", async () => {
    const { model, terminal } = await startChat({ args: ["--verbose"] });
    const command = "printf 'a\\033[2Jb' #\r\x1b[2K$ ls\n? Allow? y yes";
    model.script({ text: "Look\x1b]0;title\x07\rhere", ...call("bash", { command }) }, "Done.");
    terminal.send("go");
    const screen = await terminal.waitFor("always for");
    expect(screen).toContain("Look␛]0;title␇␍here");
    expect(screen).toContain("  $ printf 'a\\033[2Jb' #␍␛[2K$ ls\n  > ? Allow? y yes");
    terminal.type("y");
    expect(await terminal.waitFor("Done.")).toMatch(/Look␛.*\n {2}│ a\n {2}│ b/s);
    expect(terminal.state("pane_title")).not.toBe("title");
  });

  test("Markdown is rendered, in a light theme, with no colour, and in 40 columns", async () => {
    const { h, model, terminal } = await startChat({ env: { COLORFGBG: "0;15" } });
    model.script({ thinking: "A private thought.", text: MARKDOWN.match(/.{1,7}/gs) });
    terminal.send("show");
    const screen = await terminal.waitFor(/tokens in.*cached/s);
    expect(screen).toMatch(
      /^Result\nSee the docs \(https:\/\/example.test\/docs\) and parse\(\)\.\n\n1\. First\n {4}- nested\n\n┌.*│ a\.ts │ 12 {3}│/ms,
    );
    expect(screen).not.toContain("private thought");
    expect(terminal.visible(true)).toMatch(/\[35m\S*const\S+ answer = \S*\[32m\S*"yes"/);
    expect(terminal.visible(true)).toContain("\x1b[34mparse()");

    const narrow = await openChat(h, ["attach", "--thinking"], { columns: 40, rows: 50, env: { NO_COLOR: "1" } });
    await narrow.waitFor(/A private thought.*`parse\(\)`.*tokens in.*cached.*with terminal/s);
    expect(narrow.visible(true)).not.toMatch(/\[3[0-7]m/);
    expect(narrow.visible()).toBe(narrow.screen().replace(/ +$/gm, ""));
  });

  test("a link shows its address where the terminal could hide it, and the board follows the theme", async () => {
    const h = await startHearth({ config: { theme: "light" } });
    const kitty = ["env", "-u", "TMUX", "TERM=xterm-kitty", "TERM_PROGRAM=kitty", "KITTY_WINDOW_ID=1"];
    h.model.script("[https://good.test](https://other.test)");
    const terminal = h.terminalRunning([...kitty, ...CLI_COMMAND, "chat", "go"]);
    await terminal.waitFor("https://good.test (https://other.test)");
    const board = h.terminal(["ps"]);
    await board.waitFor("›");
    expect(board.visible(true)).toMatch(/\[34m\S*›/);
  });

  test("F2 pages through the whole transcript, searches it, and gives the screen back", async () => {
    const numbered = Array.from({ length: 100 }, (_, index) => `entry ${index}.`).join("\n");
    const { model, terminal } = await startChat({ files: { long: numbered }, rows: 20 });
    model.script(call("read_file", { path: "long" }), "Read.");
    terminal.send("read it");
    const before = await terminal.waitFor(/Read\..*cached/s);
    expect(before).not.toContain("entry");
    terminal.press("F2");
    await terminal.waitFor("entry 99.");
    terminal.press("Home");
    await terminal.waitFor(/› read it.*top · /s);
    for (const [key, last] of [
      ["j", 15],
      ["Down", 16],
      ["NPage", 35],
      ["k", 34],
      ["Up", 33],
      ["PPage", 14],
    ] as const) {
      terminal.press(key);
      await terminal.waitFor(new RegExp(`entry ${last}\\.\n.*q to close`));
    }
    terminal.press("End", "/");
    terminal.send("ENTRY 4");
    await terminal.waitFor(/entry 49\..*previous/s);
    expect(terminal.visible(true)).toContain("\x1b[7mentry 4");
    terminal.type("n".repeat(11));
    await terminal.waitFor(/entry 4\..*No "ENTRY 4" above/s);
    terminal.press("End");
    await terminal.waitFor("entry 99.");
    terminal.press("q");
    await until(() => terminal.state("alternate_on") === "0");
    expect(timesIn(terminal.screen(), "Read.")).toBe(1);
  });

  test("a dumb terminal gets plain lines, and can still answer", async () => {
    const h = await startHearth();
    const terminal = h.terminalRunning(["env", "TERM=dumb", ...CLI_COMMAND]);
    await terminal.waitFor("/help");
    const written = join(h.scratch, "written");
    terminal.record(written);
    h.model.script(call("bash", { command: "touch ran" }), MARKDOWN);
    terminal.type("go\r");
    await terminal.waitFor("Allow?");
    terminal.type("y\r");
    await terminal.waitFor("// why");
    terminal.type("/exit\r");
    expect(await terminal.exitCode()).toBe(0);
    expect(h.exists("ran")).toBe(true);
    await until(() => /Result.*\[exit 0\]/s.test(readFileSync(written, "utf8")));
    expect(readFileSync(written, "utf8")).not.toContain("\x1b");
  });

  test("a signal restores the terminal, even from the pager", async () => {
    const h = await startHearth();
    const script = `sh -c 'echo $$ > pid; exec "$0" "$1"' "$0" "$1"; stty -a`;
    const terminal = h.terminalRunning(["sh", "-c", script, ...CLI_COMMAND]);
    await terminal.waitFor("/help");
    terminal.press("F2");
    await terminal.waitFor("q to close");
    process.kill(Number(h.read("pid")), "SIGTERM");
    await terminal.exitCode();
    expect(terminal.screen()).toMatch(/ icanon .* echo /s);
    expect([terminal.state("alternate_on"), terminal.state("cursor_flag")]).toEqual(["0", "1"]);
  });
});
