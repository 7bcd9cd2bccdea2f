import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { call, hasTmux, until } from "../../support/index.ts";
import { openChat, startChat, timesIn } from "./chat.ts";

const GIF = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");

describe.skipIf(!hasTmux)("in a terminal", () => {
  test("a command that fails is not glued to what is typed next", async () => {
    const { model, terminal } = await startChat();
    terminal.send("/save no/such/o.md");
    await terminal.waitFor("There is no folder");
    model.script("Hi.");
    terminal.send("hello");
    await terminal.waitFor("Hi.");
    expect(model.lastRequest.userTexts).toEqual(["hello"]);
  });

  test("a paste neither runs as a command nor answers a question, and keeps its words apart", async () => {
    const { h, model, terminal } = await startChat({ files: { "n.txt": "keep\n" } });
    const paste = (text) => terminal.type(`\x1b[200~${text}\x1b[201~`);
    const text = `![shot][1]\n> n.txt\n${"text\n".repeat(11)}end`;
    model.script(call("bash", { command: "touch made" }), "Done.");
    paste(text);
    await terminal.waitFor("[paste");
    terminal.press("Enter");
    await terminal.waitFor("Allow?");
    expect([model.lastRequest.userTexts, h.read("n.txt")]).toEqual([[text], "keep\n"]);

    paste("y");
    // Longer than a typed key waits before it answers.
    await setTimeout(500);
    paste("ou\rdecide");
    await terminal.waitFor("you decide");
    terminal.press("Enter");
    await terminal.waitFor("Done.");
    expect([h.exists("made"), model.lastRequest.lastResults[0].text]).toEqual([
      false,
      expect.stringContaining("you decide"),
    ]);
  });

  test("an attachment is in neither the title nor the prompt that a rewind gives back", async () => {
    const { h, model, terminal } = await startChat({ files: { "n.txt": "OLD\n" } });
    model.script("Seen.", "Again.");
    terminal.send("see @n.txt x");
    await terminal.waitFor("Seen.");
    await terminal.waitUntilGone("esc to stop");
    expect(JSON.parse((await h.cli(["sessions", "--json"])).stdout)[0].title).toBe("see @n.txt x");
    h.write({ "n.txt": "NEW\n" });
    terminal.send("/rewind");
    for (const step of ["Go back to before", "Take back"]) {
      await terminal.waitFor(step);
      terminal.press("Enter");
    }
    await until(() => timesIn(terminal.screen(), "› see @n.txt x") === 2);
    terminal.press("Enter");
    await terminal.waitFor("Again.");
    expect(model.lastRequest.userTexts.join()).toMatch(/^(?!.*OLD).*NEW/s);
  });

  test("a prompt that starts with ! is still a prompt when a rewind gives it back", async () => {
    const { h, model, terminal } = await startChat({ files: { "n.txt": "keep\n" } });
    model.script("Seen.", "Again.");
    terminal.send("\\!> n.txt");
    await terminal.waitFor("Seen.");
    await terminal.waitUntilGone("esc to stop");
    terminal.send("/rewind");
    for (const step of ["Go back to before", "Take back"]) {
      await terminal.waitFor(step);
      terminal.press("Enter");
    }
    await terminal.waitFor("› \\!> n.txt");
    terminal.press("Enter");
    await terminal.waitFor("Again.");
    expect([model.lastRequest.userTexts.at(-1), h.read("n.txt")]).toEqual(["!> n.txt", "keep\n"]);
  });

  test("@paths complete and attach, a !command's output goes along, and history lasts", async () => {
    const files = { "docs/My notes.md": "buy milk\n", "dot.gif": GIF, id_rsa: "SECRET" };
    const { h, model, terminal } = await startChat({ files, env: { EDITOR: "sed -i.bak s/draft/edited/" } });
    model.script("Seen.", "Twice.");
    terminal.send("!echo from-the-shell");
    await terminal.waitFor("✓ $ echo from-the-shell");
    terminal.type("compare @note");
    await terminal.waitFor("→ docs/My notes.md");
    terminal.type("\t");
    terminal.send("with @dot.gif, @nobody and\nmore");
    await terminal.waitFor(/with the output of echo from-the-shell, docs\/My notes.md, dot.gif.*Seen\./s);
    expect(model.lastRequest.lastText).toMatch(
      /^compare @"docs\/My notes.md" with @dot.gif, @nobody and\nmore.*from-the-shell.*buy milk/s,
    );
    expect(model.lastRequest.body.messages[0].content[0].type).toBe("image");

    await terminal.waitUntilGone("esc to stop");
    terminal.send("show @id_rsa now");
    await terminal.waitFor(/deny\s+list.*› show @id_rsa now/s);
    terminal.press("Escape");
    await terminal.waitUntilGone("› show @id_rsa");
    terminal.type("a draft");
    terminal.press("C-g");
    await terminal.waitFor("› a edited");
    terminal.press("Enter");
    expect((await model.request(1)).lastText).toBe("a edited");

    const later = await openChat(h);
    later.press("Up");
    await later.waitFor("› a edited");
    later.press("C-c", "C-c");
    await later.exitCode();
    expect(JSON.parse((await h.cli(["sessions", "--json"])).stdout)).toHaveLength(1);
  });

  test("a !command shows its output as it comes, and what is typed meanwhile follows it", async () => {
    const { h, model, terminal } = await startChat();
    model.script("Seen.");
    terminal.send("!echo $((6 * 7)); until [ -e go ]; do sleep 0.05; done");
    await terminal.waitFor("│ 42");
    terminal.send("what now");
    await terminal.waitFor("Next: what now");
    h.write({ go: "" });
    await terminal.waitFor("Seen.");
    expect(model.lastRequest.lastText).toMatch(/^what now.*42/s);

    terminal.send("!echo $((7 * 7)); sleep 60");
    await terminal.waitFor("│ 49");
    terminal.send("too late");
    await terminal.waitFor("Next: too late");
    terminal.press("C-d");
    await terminal.exitCode();
    expect(terminal.screen()).toContain("Not sent: too late");
    expect(model.requests).toHaveLength(1);
  });

  test("slash commands change the session's settings, and report on it", async () => {
    const { h, model, terminal } = await startChat({ files: { "sub/x": "" }, rows: 50 });
    const command = async (line, expected) => {
      terminal.send(line);
      await terminal.waitFor(expected);
    };
    terminal.type("/co");
    await terminal.waitFor(/→ \/config.*\/cost/s);
    terminal.press("Down", "Tab", "Enter");
    await terminal.waitFor("No requests yet.");
    await command("/model", "claude-haiku-5-5");
    await command("sonnet", "The model is claude-sonnet-5-6");
    await command("/effort low", "The effort is low");
    await command("/web on", "Web search is on");
    await command("/thinking", "Thinking is shown");
    await command("/yolo", "asks only before");
    await command("/cwd sub", "project/sub.");
    await command("/config maxTokens 999", "maxTokens is 999");
    await command("/tools off grep", "grep is off");
    await command("/tools", /grep +off/);
    await command("/rename Ünder test", "called Ünder test");
    await command("/help", /\/rewind.*F2/s);

    model.script(
      { thinking: "Pondering.", ...call("write_file", { path: "new.txt", content: "fresh\n" }) },
      { text: "Made it.", usage: { input: 100_000 } },
      "The notes.",
    );
    await command("make it", /Pondering\..*Made it\./s);
    expect(model.lastRequest.body).toMatchObject({
      model: "claude-sonnet-5-6",
      max_tokens: 999,
      output_config: { effort: "low" },
    });
    expect(model.lastRequest.tools).toContain("web_search");
    expect(model.lastRequest.tools).not.toContain("grep");
    await terminal.waitFor(/ [1-9]\d% context/);
    await command("/cost", /Total +2 /);
    await command("/context", "tool definitions");
    await command("/copy", "OSC 52");
    await command("/save out.md", "Saved to");
    expect(h.read("sub/out.md")).toMatch(/^# Ünder test\n\n## User\n\nmake it.*\+fresh.*Made it\.\n$/s);
    await command("/compact", /The notes\..*Compacted.*<1% context/s);
    await terminal.waitUntilGone("esc to stop");
    await command("/sessions make", /idle +now .*Ünder test/);
    await command("/save out.md", /exists, and is left alone/);
    terminal.press("C-u");
    await command("/nonsense", "There is no command /nonsense");
  });

  test("slash commands take work back, and move between sessions", async () => {
    const { h, model, terminal } = await startChat({ args: ["-y"], files: { a: "one\n" }, rows: 50 });
    const command = async (line, expected) => {
      terminal.send(line);
      await terminal.waitFor(expected);
      await terminal.waitUntilGone("esc to stop");
    };
    const edit = (from, to) => call("edit_file", { path: "a", old_string: from, new_string: to });
    model.script(edit("one", "two"), "Two.", edit("two", "three"), "Three.", "In the fork.", "Afresh.");
    await command("first step", "Two.");
    await command("second step", "Three.");
    await command("/diff", /- one\n.*\+ three/);
    terminal.press("q");
    await terminal.waitUntilGone("q quit");
    // Until the chat has the terminal back, the system would turn Enter into a line feed.
    await until(() => terminal.visible().includes("% cached"));
    await command("/undo", "You took back 1 turn: a.");
    expect(h.read("a")).toBe("two\n");

    await command("/fork", "first step (fork)");
    await command("only here", "In the fork.");
    await command("/clear", /(Hearth \d.*){3}/s);
    await command("hello", "Afresh.");
    expect(model.lastRequest.userTexts).toEqual(["hello"]);

    await command("/resume", "type to narrow");
    terminal.press("Down");
    await command("", /(Hearth \d.*){4}Three\./s);
    await command("/rewind", "Go back to before");
    await command("frst", "Conversation only");
    await command("", /the conversation and a\..*› first step/s);
    expect(h.read("a")).toBe("one\n");
  });
});
