import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, hasTmux, startHearth, until } from "../../support/index.ts";
import { openChat, startChat, timesIn } from "./chat.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const bash = (command: string) => call("bash", { command });
const pasted = (text: string) => `\x1b[200~${text}\x1b[201~`;

describe.skipIf(!hasTmux)("what the terminal shows", () => {
  test("diffs, failures, addresses and jobs stay in sight, and a queued prompt can be taken back", async () => {
    const { h, model, terminal } = await startChat({
      files: { "a.js": "one\ntwo\nlet café = 1;\nfour\n" },
      config: { mode: "accept-edits", permissions: { deny: ["edit(secret)"] } },
    });
    model.script(
      call("edit_file", { path: "a.js", old_string: "café", new_string: "thé" }),
      call("write_file", { path: "secret", content: "x" }),
      bash("seq 101 139; echo '[Build failed, see above]'; exit 3"),
      "Tried.",
    );
    terminal.send("go");
    await terminal.waitFor("Allow?");
    expect(terminal.visible(true)).toMatch(/\[7m\S*thé/);
    terminal.type("y");
    const screen = await terminal.waitFor(/\ds · \d+ tokens in, \d+ out · changed a\.js/);
    expect(screen).toMatch(/2 +2 +two\n +3 +- let café = 1;\n +3 \+ let thé = 1;/);
    expect(screen).toMatch(/exit 3\n(!.*\n)? {2}✗ exit code 3.*\n {2}│ … 34 earlier lines · ctrl-o\n {2}│ 135\n/);
    expect(screen).toContain("│ [Build failed, see above]");
    expect(timesIn(screen, "seq 101")).toBe(1);
    expect(screen).not.toMatch(/\[exit code|Do not try/);
    terminal.press("C-o");
    await terminal.waitFor(/│ 101\n.*result 3 of 3/s);
    terminal.press("Left", "Left");
    await terminal.waitFor(/1 +1 +one.*result 1 of 3/s);
    terminal.press("q");

    model.script(bash("touch asked"), "Touched.");
    terminal.send("touch");
    await terminal.waitFor(/touch asked.*Allow\?/s);
    terminal.send("/cwd");
    await terminal.waitFor(/The folder is.*Allow\?/s);
    terminal.type("y");
    await terminal.waitFor(/Touched.*tokens in/s);
    expect(h.exists("asked")).toBe(true);

    model.script(
      call("shell", {
        command: "echo http://localhost:5173/; sleep 60",
        background: true,
        wait_for: "5173",
        timeout_ms: 30_000,
      }),
      bash("echo Open https://example.test/2; seq 20; until test -e gate; do sleep 0.05; done"),
      "Served.",
      "Edited.",
    );
    h.writeConfig({ mode: "yolo" });
    terminal.send("serve");
    await terminal.waitFor(/→ https:\/\/example.test\/2\n +│ 15\n.*1 job at http:\/\/localhost:5173\//s);
    terminal.type("a typo\t");
    await terminal.waitFor("Queued: a typo");
    terminal.press("Up");
    await terminal.waitFor("› a typo");
    terminal.type(", mended\t");
    await terminal.waitFor("Queued: a typo, mended");
    h.write({ gate: "" });
    await terminal.waitFor(/Served\..*Edited\./s);
    expect(model.lastRequest.userTexts.filter((text) => text.includes("a typo"))).toEqual(["a typo, mended"]);
    terminal.send("/jobs 1");
    terminal.send("/status");
    terminal.send("/jobs stop 1");
    await terminal.waitFor(/│ http:\/\/localhost:5173.*running +1 job.*Job 1: stopped/s);
    await terminal.waitUntilGone("1 job at");
  });

  test("images, earlier prompts, a key and an added folder come in from the input", async () => {
    const h = await startHearth({ config: { mode: "accept-edits" } });
    const [other, image] = [join(h.scratch, "other"), join(h.scratch, "a shot.png")];
    mkdirSync(other);
    writeFileSync(image, PNG);
    writeFileSync(join(other, "wl-paste"), `#!/bin/sh\ncat '${image}'\n`);
    chmodSync(join(other, "wl-paste"), 0o755);
    const terminal = await openChat(h, [], { env: { WAYLAND_DISPLAY: "none", PATH: `${other}:${process.env.PATH}` } });
    h.model.script("Two dots.", call("write_file", { path: join(other, "new"), content: "x" }), "Written.");
    terminal.type(`compare ${pasted(image.replace(" ", "\\ "))}`);
    await terminal.waitFor('a shot.png"');
    terminal.press("C-v");
    await terminal.waitFor("image-1.png");
    terminal.press("Enter");
    await terminal.waitFor("Two dots.");
    expect(timesIn(JSON.stringify(h.model.lastRequest.body), '"image/png"')).toBe(2);

    terminal.send("/login anthropic");
    await terminal.waitFor("The key for anthropic");
    terminal.send("sk-ant-unseen");
    expect(await terminal.waitFor("Saved the key")).not.toContain("unseen");
    terminal.send("/add-dir nowhere");
    terminal.send(`/add-dir ${other}`);
    await terminal.waitFor(/nowhere.*nowhere.*also works in/s);
    terminal.press("C-r");
    expect(await terminal.waitFor("Earlier prompts")).not.toContain("unseen");
    terminal.type("compare");
    terminal.press("Enter");
    await until(() => timesIn(terminal.screen(), "› compare") === 2);

    // The folder belongs to the session, so another client's prompt has it too.
    expect(await h.cli(["run", "-c", "write there"])).toMatchObject({ code: 0, stdout: "Written.\n" });
    expect(existsSync(join(other, "new"))).toBe(true);
  });
});
