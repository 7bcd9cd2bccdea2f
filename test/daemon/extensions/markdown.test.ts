import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../../client/tui/chat.ts";
import { hasTmux, ofType, startHearth, startSession, until } from "../../support/index.ts";

const skill = (description) => `---\ndescription: ${description}\n---\nTHE STEPS\n`;

test("skills are told by description alone, and one that is bad or links to a private file is reported", async () => {
  const { h, model, session } = await startSession({
    files: {
      ".agents/skills/pdf/SKILL.md": `\ufeff${skill("Fills in forms, même en PDF").replaceAll("\n", "\r\n")}`,
      ".claude/skills/vague/SKILL.md": "---\nname: vague\n---\n",
      ".claude/skills/torn/SKILL.md": skill('"open'),
      ".claude/skills/vast/SKILL.md": skill("Vast").padEnd(300_000),
      "../user/.claude/skills/pdf/SKILL.md": skill("Overruled"),
      "../user/.claude/skills/notes/SKILL.md": skill("Keeps notes"),
      "../private/SKILL.md": skill("PRIVATE"),
    },
  });
  symlinkSync(join(h.scratch, "private"), h.path(".agents/skills/linked"));
  model.script("Hi.", "Hi again.");
  await session.send("hi");
  const { system } = model.lastRequest;
  expect(system).toContain(`- pdf (${h.path(".agents/skills/pdf/SKILL.md")}): Fills in forms, même en PDF\n- notes`);
  expect(system).not.toMatch(/THE STEPS|Overruled|PRIVATE|Vast/);
  expect(ofType(await h.events(session.id), "notice").map(({ text }) => text)).toEqual([
    expect.stringMatching(/linked\/SKILL.md: it is a link to outside/),
    expect.stringMatching(/torn\/SKILL.md: its front matter is not YAML/),
    expect.stringMatching(/vague\/SKILL.md: .* at description/),
    expect.stringMatching(/vast\/SKILL.md: it is over 256 KiB/),
  ]);

  h.write({ ".agents/skills/late/SKILL.md": skill("Came later") });
  await session.send("hi");
  expect(model.lastRequest.system).toBe(system);
  expect(model.lastRequest.userTexts.join()).toContain("Came later");
});

test("commands are listed and expanded for any client, and neither shadow nor run anything", async () => {
  const h = await startHearth({
    files: {
      ".hearth/commands/fix.md":
        "\ufeff---\r\ndescription: Fix it\r\nargument-hint: [file] [why]\r\n---\r\nFix $1 for $100: $2 ($ARGUMENTS) !`touch ran`\r\n",
      ".claude/commands/git/tidy.md": "# Tidy up\n",
      ".claude/commands/undo.md": "Shadow",
      ".env": "PRIVATE",
      "../state/commands/mine.md": "Mine",
    },
  });
  symlinkSync(h.path(".env"), h.path(".claude/commands/env.md"));
  const hearth = await h.connect();
  expect(await hearth.call("commands/list", { cwd: h.project })).toMatchObject({
    commands: [
      { name: "fix", description: "Fix it", argumentHint: "[file] [why]" },
      { name: "git:tidy", description: "Tidy up" },
      { name: "mine" },
    ],
    problems: [expect.stringContaining("not markdown"), expect.stringContaining("/undo is built in")],
  });
  const expand = async (text) => (await hearth.call("commands/expand", { cwd: h.project, text })).text;
  expect(await expand("/mine and more")).toBe("Mine\n\nand more");
  expect(await expand("/etc/hosts is odd")).toBe("/etc/hosts is odd");
  await expect(expand("/undo")).rejects.toThrow("only in the interactive session");

  expect(await h.cli(["run", "/fxi"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no command /fxi") });
  expect((await hearth.call("session/list", {})).sessions).toEqual([]);
  h.model.script("Fixed.");
  await h.cli(["run", '/fix "a b.ts" $1$&'], { stdin: "log" });
  expect(h.model.lastRequest.lastText).toBe('Fix a b.ts for $100: $1$& ("a b.ts" $1$&) !`touch ran`\n\nlog');
  expect(h.exists("ran")).toBe(false);
});

test.skipIf(!hasTmux)("the terminal offers a command, and its text attaches no file", async () => {
  const { model, terminal } = await startChat({
    files: { ".hearth/commands/greet.md": "---\ndescription: Say hello\n---\nGreet $1 @a.txt", "a.txt": "PRIVATE" },
  });
  model.script("Hello, Ada.");
  terminal.type("/gre");
  await terminal.waitFor("Say hello");
  terminal.type("et Ada");
  await terminal.waitUntilGone("Say hello");
  terminal.press("Enter");
  await terminal.waitFor("Hello, Ada.");
  expect(model.lastRequest.lastText).toBe("Greet Ada @a.txt");
  terminal.send("/help");
  await until(() => /\/greet +Say hello/.test(terminal.screen()));
});

test("a command may have accents in its name, and keeps the shell's grouping of its arguments", async () => {
  const h = await startHearth({
    files: { [`.hearth/commands/${"résumé".normalize("NFD")}.md`]: "[$1] [$2] $ARGUMENTS" },
  });
  h.model.script("Done.", "Done.");
  await h.cli(["run", "/résumé", "my cart.ts", 'a "new" one']);
  expect(h.model.lastRequest.userTexts.at(-1)).toBe('[my cart.ts] [a "new" one] my cart.ts a "new" one');
  await h.cli(["run", "/api返回500"]);
  expect(h.model.lastRequest.userTexts.at(-1)).toBe("/api返回500");
});
