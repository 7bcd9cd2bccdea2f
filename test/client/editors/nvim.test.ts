import { lchownSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { call, deferred, hasProgram, startHearth, until } from "../../support/index.ts";
import { startNeovim } from "./neovim.ts";

const SESSION = "hearth://session";
const APPROVAL = "hearth://approval";
const read = call("read_file", { path: "a.txt" });
const edit = (from, to) => call("edit_file", { path: "a.txt", old_string: from, new_string: to });
const json = async (h, ...args) => JSON.parse((await h.cli([...args, "--json"])).stdout);

describe.skipIf(!hasProgram("nvim"))("the Neovim plugin", () => {
  test("sends a selection, shares the session, approves, and reloads without losing unsaved changes", async () => {
    const h = await startHearth({ files: { "a.txt": "one\ntwo é\nthree\n" } });
    const nvim = startNeovim(h, "a.txt");
    const hostile = "%s %{1+1} | let g:ran = 1\n vim: set tabstop=3 :";
    h.model.script(read, edit("two é", `2\n${hostile}`), hostile);
    await nvim.ex("2,3Hearth fix % | this");
    expect(await nvim.shows(APPROVAL, "+2")).toContain("-two é");
    expect(h.model.lastRequest.userTexts.at(-1)).toBe(
      `fix % | this\n\n${h.path("a.txt")}, lines 2-3:\n\`\`\`\ntwo é\nthree\n\`\`\``,
    );
    const [{ sessionId, state }] = await json(h, "sessions");
    expect(state).toBe("waiting");
    expect(await nvim.lua("return vim.fn.bufname()")).toBe("a.txt");

    await nvim.ex("HearthApprove");
    expect(await nvim.shows("a.txt", "2\n")).toBe(`one\n2\n${hostile}\nthree`);
    await nvim.shows(SESSION, hostile);
    expect(await nvim.text(APPROVAL)).toBeUndefined();
    expect(await nvim.lua("return { vim.bo.tabstop, vim.bo.modeline, vim.g.ran }")).toEqual([8, true]);
    await until(async () => (await json(h, "sessions")).every((info) => info.state === "idle" && !info.outcome));
    expect((await h.cli(["attach", sessionId])).stdout).toContain(hostile);
    expect(await nvim.warnings()).toBe("");

    // Another client approves an edit of the file while its buffer has unsaved changes.
    h.model.script(edit("one", "1"), "Again.");
    await nvim.ex("call setline(1, 'mine')");
    await nvim.ex("1Hearth again");
    await nvim.shows(APPROVAL, "+1");
    expect(h.model.lastRequest.lastText).toContain("unsaved changes");
    await h.cli(["approve", (await json(h, "approvals"))[0].approvalId]);
    await nvim.warns("a.txt changed on disk. Your unsaved changes are kept.");
    expect(await nvim.text(APPROVAL)).toBeUndefined();
    expect(await nvim.text("a.txt")).toMatch(/^mine\n/);
    expect(h.read("a.txt")).toMatch(/^1\n/);

    const question = call("ask_user", { question: "Which?", choices: ["red", "blue"] });
    h.model.script(call("bash", { command: "touch x\ntouch y" }), question, "Blue it is.");
    await nvim.ex("Hearth go on");
    await nvim.shows(APPROVAL, "$ touch x\n$ touch y");
    await nvim.ex("only | HearthApprove");
    await nvim.warns("Read it, then answer again.");
    await nvim.ex("HearthDeny ask me first");
    await nvim.shows(APPROVAL, "2. blue");
    expect(h.model.lastRequest.lastResults[0].text).toContain("ask me first");
    expect(h.exists("x")).toBe(false);
    await nvim.ex("HearthApprove 2");
    await nvim.shows(SESSION, "Blue it is.");
    expect(h.model.lastRequest.lastResults[0].text).toContain("blue");
  });

  test("streams, cancels, outlives the daemon, and shows what a fresh replay shows", async () => {
    const h = await startHearth();
    const nvim = startNeovim(h, "a.txt");
    const rest = deferred();
    h.model.script({ text: ["a😀\\ud83d\nb", "é\n", "c", "d"], hangAfter: 3, resume: rest.promise });
    await nvim.ex("Hearth first");
    expect(await nvim.shows(SESSION, "\nc")).toBe("> first\n\na😀\\ud83d\nbé\nc");
    await nvim.ex(`bwipeout ${SESSION} | Hearth`);
    expect(await nvim.shows(SESSION, "\nc")).toBe("> first\n\na😀\\ud83d\nbé\nc");
    rest.resolve();
    expect(await nvim.shows(SESSION, "cd\n")).toBe("> first\n\na😀\\ud83d\nbé\ncd\n\n");

    h.model.script({ text: ["half \ud83d", "never"], hangAfter: 1 });
    await nvim.ex("Hearth second");
    await nvim.shows(SESSION, "half");
    await nvim.ex("HearthCancel");
    await nvim.shows(SESSION, "Turn cancelled");

    h.model.script(
      { text: ["doomed", "never"], hangAfter: 1 },
      call("write_file", { path: "b", content: "b" }),
      "End.",
    );
    await nvim.ex("Hearth third");
    await nvim.shows(SESSION, "doomed");
    await h.killDaemon();
    await nvim.shows(SESSION, "Turn interrupted");
    await nvim.ex("Hearth fourth");
    await nvim.shows(APPROVAL, "+b");
    await h.cli(["daemon", "stop"]);
    await nvim.ex("HearthApprove");
    const live = await nvim.shows(SESSION, "End.\n");
    expect(live.match(/^> .*/gm)).toEqual(["> first", "> second", "> third", "> fourth"]);

    await nvim.ex("HearthNew");
    expect(await nvim.text(SESSION)).toBe("");
    await nvim.lua("vim.ui.select = function(items, how, done) how.format_item(items[1]) done(items[1]) end");
    await nvim.ex("HearthSessions");
    expect(await nvim.shows(SESSION, "End.\n")).toBe(live);
    expect(await nvim.text(APPROVAL)).toBeUndefined();
    expect(await nvim.warnings()).toBe("");
  });

  test.skipIf(process.getuid?.() !== 0)("sends nothing to a socket of another user", async () => {
    const h = await startHearth();
    await h.cli(["daemon", "start"]);
    const status = await json(h, "daemon", "status");
    // The real command would refuse the socket itself, before the plugin could.
    h.write({ "../status.json": JSON.stringify(status) });
    const nvim = startNeovim(h, "a.txt");
    await nvim.lua(`vim.fn.writefile({ "#!/bin/sh", "cat ../status.json" }, "../hearth")
      vim.fn.setfperm("../hearth", "rwx------")
      vim.g.hearth_command = "../hearth"`);
    lchownSync(h.socket, 12345, 12345);
    await nvim.ex("Hearth hello");
    await nvim.warns("belongs to another user, so nothing was sent");
    lchownSync(h.socket, 0, 0);
    expect(await json(h, "sessions")).toEqual([]);
  });
});
