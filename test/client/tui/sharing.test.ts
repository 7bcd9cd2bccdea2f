import { describe, expect, test } from "vitest";
import { call, deferred, hasTmux, nextApproval, startHearth, until } from "../../support/index.ts";
import { ANSWER, FILES, PROMPT, REPLIES } from "../../support/sample-project.ts";
import { openChat, startChat, timesIn } from "./chat.ts";

const bash = (command) => ({ tool: "bash", input: { command } });

describe.skipIf(!hasTmux)("in a terminal", () => {
  test("a fix goes through a command's and a diff's approval", async () => {
    const { h, model, terminal } = await startChat({ files: FILES });
    expect(terminal.screen()).toMatch(
      /Hearth \d.*folder .*project.*claude-opus-5-6, high effort.*before edits and commands/s,
    );
    model.script(...REPLIES);
    terminal.send(PROMPT);
    await terminal.waitFor("a always for `npm test`");
    expect(terminal.state("window_bell_flag")).toBe("1");
    terminal.type("a");

    expect(await terminal.waitFor("a always for edits")).toMatch(
      /edit src\/median.js · \+1 -1.*2 +- {3}const sorted.*2 \+ {3}const sorted/s,
    );
    expect(terminal.visible(true)).toMatch(/\[32m +2 \+ \S* {2}const sorted.*\[7m/);
    expect(h.read("src/median.js")).toBe(FILES["src/median.js"]);
    terminal.type("y");
    const screen = await terminal.waitFor(ANSWER.slice(-16));
    expect(screen).toMatch(/\$ npm test\n.*✗ exit code 1.*✓ 1 replacement.*✓ \$ npm test · exit code 0/s);
    await terminal.waitFor(/claude-opus-5-6 · <1% context · \$0\.\d+ · 0% cached/);

    terminal.press("C-d");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.screen()).toMatch(/Come back with: hearth attach \w{8}/);
  });

  test("a long diff is named again beside its question, and choices wrap at words", async () => {
    const { model, terminal } = await startChat({ columns: 40, rows: 20 });
    const choices = ["Vitest, which the project already has installed", "None"];
    model.script(
      call("write_file", { path: "long.txt", content: "row\n".repeat(50) }),
      call("ask_user", { question: "Which runner?", choices }),
      "Done.",
    );
    terminal.send("go");
    await terminal.waitFor("Allow?");
    expect(terminal.visible()).toContain("? write long.txt · +50 -0");
    terminal.type("y");
    expect(await terminal.waitFor("Answer with")).toMatch(
      / {2}1\. Vitest, which the project already\n {5}has installed/,
    );
    terminal.send("1");
    await terminal.waitFor("Done.");
    expect(model.lastRequest.lastResults[0].text).toContain(choices[0]);
  });

  test("one terminal asks and another approves", async () => {
    const { h, model, terminal: first } = await startChat();
    const second = await openChat(h, ["attach"]);
    await first.waitFor(/with terminal \d+/);
    model.script(call("write_file", { path: "a.txt", content: "hello\n" }), "Written.");
    first.send("write a greeting");
    await first.waitFor("Allow?");
    expect(await second.waitFor("Allow?")).toMatch(/› write a greeting\n +from terminal \d+.*1 \+ hello/s);
    second.type("y");

    const screen = await first.waitFor("Written.");
    expect(screen).toMatch(/Allowed by terminal \d+/);
    expect(screen).not.toContain("Allow?");
    expect(h.read("a.txt")).toBe("hello\n");
    second.press("C-d");
    await first.waitUntilGone("with terminal");
  });

  test("a daemon kill loses no line and doubles none, and a question outlives it", async () => {
    const { h, model, terminal } = await startChat();
    const lines = Array.from({ length: 60 }, (_, index) => `line ${index}.\n`);
    model.script(
      { text: lines, hangAfter: 40 },
      { text: "Now a file.", ...call("write_file", { path: "a", content: "x" }) },
      "Done.",
    );
    terminal.send("count");
    await terminal.waitFor("line 39.");
    await h.killDaemon();
    await terminal.waitFor("The daemon stopped during this turn.");

    terminal.send("write");
    await terminal.waitFor("Allow?");
    await h.killDaemon();
    await until(() => h.daemonPid());
    terminal.type("y");
    const screen = await terminal.waitFor("Done.");
    for (const text of [...lines.slice(0, 40), "› count", "Now a file.", "? write a", "write a ·"])
      expect(timesIn(screen, text), text).toBe(1);
    expect(screen).not.toContain("Reconnecting");
  });

  test("keys typed ahead answer nothing, words are feedback, and A allows what is pending", async () => {
    const { h, model, terminal } = await startChat();
    const held = deferred();
    model.script(
      { calls: [bash("touch one")], hold: held.promise },
      { calls: [bash("touch two"), bash("touch three")] },
      { calls: [bash("touch four")] },
      "Done.",
    );
    terminal.send("go");
    await terminal.waitFor("Waiting for claude-opus-5-6");
    terminal.type("y");
    await terminal.waitFor("› y");
    held.resolve();
    await terminal.waitFor("touch one");
    terminal.type("y");
    await terminal.waitFor("Allow?");
    terminal.send("a better name, please");
    await terminal.waitFor("A all 2 pending");
    expect(model.lastRequest.lastResults[0].text).toContain("They said: a better name, please");

    terminal.type("A");
    await terminal.waitFor(/touch four.*Allow\?/s);
    terminal.type("n");
    await terminal.waitFor(/Done\..*› yy/s);
    expect(["one", "two", "three", "four"].map((name) => h.exists(name))).toEqual([false, true, true, false]);
  });

  test("typing steers or queues, Esc stops, and Ctrl-D leaves the turn running", async () => {
    const { h, model, terminal } = await startChat({ args: ["--yolo"] });
    const plan = [{ step: "Wait for the gate", status: "in_progress" }];
    const waiting = bash("echo live-output; until test -e gate; do sleep 0.05; done");
    model.script(
      { calls: [{ tool: "update_plan", input: { plan } }, waiting] },
      "Steered.",
      "The plan stays open.",
      { calls: [bash("sleep 60")] },
      { hangAfter: 0 },
    );
    terminal.send("first");
    await terminal.waitFor(/Plan\n +◐ Wait for the gate.*│ live-output/s);
    terminal.send("a steer");
    await terminal.waitFor("Steering: a steer");
    terminal.type("for later\t");
    await terminal.waitFor(/Steering: a steer\n +Queued: for later/);
    h.write({ gate: "" });
    await terminal.waitFor(/› a steer.*Steered\..*› for later.*\$ sleep 60 · \ds · esc to stop/s);
    terminal.press("Escape");
    await terminal.waitFor("Stopped.");

    terminal.send("third");
    await model.request(4);
    await terminal.waitFor("Waiting for");
    terminal.press("C-d");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.screen()).toContain("The turn goes on.");
    expect(JSON.parse((await h.cli(["ps", "--json"])).stdout)).toMatchObject([{ state: "running" }]);

    const again = await openChat(h, ["-c"]);
    await again.waitFor("Waiting for");
    // The hint, and the chance to leave with one more Ctrl-C, last only two seconds.
    again.record(h.path("../written"));
    again.press("C-c");
    await again.waitFor(/› third.*Stopped\./s);
    await until(() => h.read("../written").includes("Ctrl-C again"));
    expect(again.screen()).not.toContain("[exit");
    again.press("C-c", "C-c");
    expect(await again.exitCode()).toBe(0);
  });

  test("the board shows who waits, takes an answer, and attaches", async () => {
    const h = await startHearth();
    h.model.script({ calls: [bash("touch ran")] }, "All done.");
    await h.cli(["run", "-d", "make a file"]);
    await nextApproval(await h.connect());
    const terminal = h.terminal(["ps"]);
    expect(await terminal.waitFor("Allow?")).toMatch(/waiting +\$0\.\d+ +now +project +make a file.*\$ touch ran/s);
    // An answer counts only once the request has been on the screen for a moment.
    await until(() => h.exists("ran") || terminal.type("y"));
    await terminal.waitFor(/completed +\$/);
    terminal.press("Enter");
    await terminal.waitFor(/› make a file.*All done\./s);
  });

  test("Esc returns this terminal's unread prompts to the input, with their attachments and the draft", async () => {
    const { h, model, terminal } = await startChat({ files: { "notes.txt": "buy milk\n" } });
    model.script({ text: ["Working", " on"], hangAfter: 1 }, "Theirs is done.", "Yours is done.");
    terminal.send("first");
    await terminal.waitFor("Working");
    terminal.send("!echo from-the-$((1 + 1))-shell");
    await terminal.waitFor(/from-the-2-shell\n.*✓/s);
    terminal.send("read @notes.txt please");
    terminal.type("for later\t");
    await terminal.waitFor("Queued: for later");
    await h.cli(["run", "-c", "-d", "from elsewhere"]);
    terminal.type("a draft");
    await terminal.waitFor("› a draft");

    terminal.press("Escape");
    const screen = await terminal.waitFor(/Theirs is done\..*› read @notes.txt please\n +for later\n +a draft/s);
    expect([timesIn(screen, "Stopped."), timesIn(screen, "Working")]).toEqual([1, 1]);
    expect(model.requests).toHaveLength(2);
    expect(model.lastRequest.userTexts.join()).not.toMatch(/notes.txt please|for later/);

    await terminal.waitUntilGone("esc to stop");
    terminal.press("Enter");
    expect((await model.request(2)).lastText).toMatch(
      /^read @notes.txt please\nfor later\na draft.*from-the-2-shell.*buy milk/s,
    );
  });
});
