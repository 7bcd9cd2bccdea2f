import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hasChromium } from "../support/chromium.ts";
import { API_KEY, call, hasTmux, nextApproval, startHearth, until } from "../support/index.ts";
import { familyOf, installHearth, openWindow } from "./code-server.ts";

const TIMEOUT = 600_000;
const CART = `"""Prices in a shopping cart."""

TAX = 0.2


def subtotal(items):
    return sum(item.price for item in items)


def discount(amount, percent):
    return amount - amount * percent / 100


def shipping(amount):
    if amount >= 50:
        return 0
    return 4.95


def total(items, percent=0):
    amount = discount(subtotal(items), percent)
    return amount * (1 + TAX) + shipping(amount)
`;
const edit = (old_string: string, new_string: string, path = "cart.py") =>
  call("edit_file", { path, old_string, new_string });

test.skipIf(!hasChromium || !hasTmux)(
  "a session is driven from VS Code through a daemon kill and a reload, while a terminal follows",
  async () => {
    const h = await startHearth({ files: { "cart.py": CART } });
    installHearth(h);
    const w = await openWindow(h);
    const { page, panel } = w;
    expect(await h.daemonPid(), "an editor that is merely open starts no daemon").toBeUndefined();

    // A selection goes with the first prompt, and its edit is accepted in the diff editor.
    await w.openFile("cart.py");
    for (const key of [...Array(5).fill("ArrowDown"), "Shift+ArrowDown", "Shift+ArrowDown", "Control+Alt+k"])
      await page.keyboard.press(key);
    await panel.getByText("cart.py:6-7").waitFor();
    await panel.locator("textarea:focus").waitFor();
    const plan = [
      { step: "Count each item's quantity", status: "in_progress" },
      { step: "Round the total", status: "pending" },
    ];
    h.model.script(
      call("update_plan", { plan }),
      call("read_file", { path: "cart.py" }),
      {
        text: "The sum at cart.py:7 counts each item once.",
        ...edit("item.price for", "item.price * item.quantity for"),
      },
      edit("TAX = 0.2", "TAX = 0.25"),
      edit("return amount * (1 + TAX) + shipping(amount)", "return round(amount * (1 + TAX) + shipping(amount), 2)"),
      call("update_plan", { plan: plan.map(({ step }) => ({ step, status: "completed" })) }),
      "Both are done. The rounding is at `cart.py:22`.",
    );
    await w.say("The subtotal ignores quantities");
    await w.diffShows("modified", "item.quantity");
    await w.diffShows("original", "def total");
    await w.status.getByText("1 waiting").waitFor();
    expect(JSON.stringify(h.model.requests[0])).toMatch(
      /cart.py:6-7.*python\\ndef subtotal\(items\):\\n.*items\)\\n```/,
    );
    const hearth = await h.connect({ autoStart: false });
    const { sessionId } = await nextApproval(hearth);
    const terminal = h.terminal(["attach", sessionId], { rows: 60 });
    await terminal.waitFor("item.quantity");
    expect(h.read("cart.py")).toBe(CART);
    await w.press("Accept Edit");

    // The second edit waits through a kill, and is rejected. The terminal is held, so that the editor does the restart.
    await w.diffShows("modified", "0.25");
    await terminal.waitFor("0.25");
    const [, attach = 0] = familyOf(Number(terminal.state("pane_pid")));
    expect(attach).toBeGreaterThan(0);
    process.kill(attach, "SIGSTOP");
    await h.killDaemon();
    await until(() => h.daemonPid(), 60_000).finally(() => process.kill(attach, "SIGCONT"));
    await w.status.getByText("1 waiting").waitFor();
    await panel.locator("textarea").fill("half a thought");
    await w.press("Reject Edit");

    // The third outlasts a reload. The terminal answers it, which clears it in the editor.
    await w.diffShows("modified", "round(");
    await page.reload();
    await w.status.waitFor();
    await panel.getByRole("button", { name: "Open diff" }).waitFor();
    await w.diffShows("modified", "round(");
    await terminal.waitFor(/round\(.*Allow\?/s);
    expect(await panel.locator("textarea").inputValue()).toBe("half a thought");
    terminal.press("y");
    await w.tab("proposed edit").waitFor({ state: "detached" });
    await panel.locator(".question").waitFor({ state: "detached" });
    await terminal.waitFor("Both are done.");
    expect(h.read("cart.py")).toMatch(/TAX = 0.2\n.*item.quantity.*round\(/s);

    // A file and line is a link, in prose too.
    await panel.getByRole("button", { name: "cart.py:22" }).click();
    await page.getByText("Ln 22, Col 1").waitFor();
    await panel.getByRole("button", { name: "cart.py:7" }).click();
    await page.getByText("Ln 7, Col 1").waitFor();

    // One hunk is kept and the other reverted.
    await panel.getByRole("link", { name: "Changes" }).click();
    await w.tab("cart.py (changes)").waitFor();
    await w.press("Keep Hunk");
    await page.getByText("1 of 2 kept").waitFor({ state: "attached" });
    await page.getByText("Ln 22, Col 1").waitFor();
    await w.press("Revert Hunk");
    await until(() => h.read("cart.py") === CART.replace("item.price for", "item.price * item.quantity for"));
    await page.getByText("Ln 7, Col 1").waitFor();
    await w.run("Hearth: Undo Revert");
    await until(() => h.read("cart.py").includes("round("));
    h.model.script("I will use Decimal.");
    await page.getByText("Ln 22, Col 1").waitFor();
    await w.press("Comment on Hunk");
    await page.locator(".quick-input-box input").fill("Floats are wrong for money");
    await page.keyboard.press("Enter");
    await panel.getByText("I will use Decimal.").first().waitFor();
    expect(h.model.lastRequest.lastText).toMatch(/Floats are wrong.*round\(/s);
    await w.run("Hearth: End Review");

    // A turn from the terminal reads the unsaved text, and may not write over it.
    await w.openFile("cart.py");
    await page.keyboard.type("# unsaved ");
    await page.locator(".tab.dirty").waitFor();
    const onDisk = h.read("cart.py");
    h.model.script(call("read_file", { path: "cart.py" }), edit("4.95", "5.95"), "Please save it first.");
    terminal.type("Raise the shipping");
    terminal.press("Enter");
    await panel.getByText("Please save it first.").first().waitFor();
    const [read, refused] = h.model.requests.slice(-2).map(({ lastResults }) => lastResults[0].text);
    expect(read).toContain("# unsaved");
    expect(refused).toContain("has unsaved changes");
    expect(h.read("cart.py")).toBe(onDisk);

    // A daemon that is stopped on purpose is left so.
    terminal.close();
    await h.cli(["daemon", "stop"]);
    await panel.getByRole("button", { name: "Start it" }).click();
    await panel.getByText("The daemon is not running.").waitFor({ state: "detached" });
  },
  TIMEOUT,
);

test.skipIf(!hasChromium)(
  "from an untrusted workspace with no hearth and no key, to a fix in its second root",
  async () => {
    const files = { "api/a.txt": "one\r\n", "api/own.pem": "KEY=1\n", "site/menú.json": '{ "a": 1\n  "b": 2 }\n' };
    const h = await startHearth({ files, env: { ANTHROPIC_API_KEY: undefined } });
    symlinkSync(h.path("site"), join(h.scratch, "linked"));
    h.write({ "both.code-workspace": JSON.stringify({ folders: [{ path: "api" }, { path: "../linked" }] }) });
    const w = await openWindow(h, {
      opens: `workspace=${h.path("both.code-workspace")}`,
      isRestricted: true,
      theme: "Dark Modern",
    });
    const { page, panel } = w;

    await w.run("Hearth: Open the Panel");
    await panel.getByRole("button", { name: "Manage Workspace Trust" }).click();
    await page.getByRole("button", { name: "Trust", exact: true }).click();
    await panel.getByText("Hearth was not found").waitFor();
    await page.locator(".monaco-modal-editor-block").click({ position: { x: 5, y: 400 } });
    installHearth(h);
    await panel.getByRole("button", { name: "Try again" }).click();
    await panel.getByRole("button", { name: "Sign in" }).click();
    await page.locator(".quick-input-list").getByText("anthropic", { exact: true }).click();
    await page.locator(".xterm-rows").getByText(/key/i).first().waitFor();
    await page.keyboard.type(`${API_KEY}\n`);
    await panel.getByRole("button", { name: "Sign in" }).waitFor({ state: "detached" });

    await page.locator(".xterm-rows").waitFor({ state: "hidden" });

    // A private key is refused as context.
    await w.openFile("own.pem");
    await w.run("Hearth: Add File to Hearth");
    await page.locator(".notifications-toasts").getByText("own.pem cannot be attached").waitFor();

    // The code action starts a session in the file's own root. Its edit of two files opens as one.
    const patch = `*** Begin Patch\n*** Update File: menú.json\n@@\n-{ "a": 1\n+{ "a": 1,\n*** Add File: notes.txt\n+mended\n*** End Patch`;
    h.model.script(call("read_file", { path: "menú.json" }), call("apply_patch", { patch }), "The comma is there.");
    await w.openFile("menú.json");
    await page.locator(".squiggly-error").waitFor({ state: "attached" });
    await page.keyboard.press("Control+Alt+j");
    await panel.getByText("1 problem").waitFor();
    await panel.locator("textarea:focus").waitFor();
    await w.openFile("menú.json");
    await page.keyboard.press("Control+Alt+k");
    await panel.getByText("linked/menú.json").waitFor();
    await panel.locator("textarea:focus").waitFor();
    expect(await panel.getByLabel("Folder").inputValue()).toBe(h.path("site"));
    await w.openFile("menú.json");
    await page.keyboard.press("F8");
    await page.keyboard.press("Control+.");
    await page.locator(".action-widget").getByText("Fix with Hearth").waitFor();
    await page.keyboard.press("Enter");
    await w.tab("Proposed edit").waitFor();
    await w.diffShows("modified", "mended");
    expect(JSON.stringify(h.model.requests[0])).toContain("menú.json:2:3: error: Expected comma");
    await w.press("Accept Edit");
    await panel.getByText("The comma is there.").first().waitFor();
    await w.tab("Proposed edit").waitFor({ state: "detached" });
    expect([h.read("site/menú.json"), h.read("site/notes.txt")]).toEqual(['{ "a": 1,\n  "b": 2 }\n', "mended\n"]);

    // What was attached goes with the next prompt, and the agent's question is answered in the panel.
    h.model.script(
      call("ask_user", { question: "Sort the keys?", choices: ["Sort them", "Leave them"] }),
      "As you wish.",
    );
    await w.say("Anything else?");
    await panel.getByRole("button", { name: "Leave them" }).click();
    await panel.getByText("As you wish.").first().waitFor();
    expect(JSON.stringify(h.model.lastRequest)).toMatch(/Anything else.*1 problem.*linked\/menú.json.*Leave them/);
    await panel.getByLabel("Attached").waitFor({ state: "detached" });

    // A rejection carries its reason, and a deletion is asked about once more.
    const deletion = call("apply_patch", { patch: "*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch" });
    h.model.script(call("write_file", { path: "more.txt", content: "more\n" }), deletion, "Tidy now.");
    await w.say("Tidy up");
    await w.tab("more.txt (proposed new file)").waitFor();
    await w.press("Reject Edit and Say Why");
    await page.locator(".quick-input-box input").fill("Fewer files");
    await page.keyboard.press("Enter");
    await w.tab("notes.txt (proposed deletion)").click();
    expect(h.model.lastRequest.lastResults[0].text).toContain("Fewer files");
    await page.keyboard.press("Control+Alt+y");
    await page.locator(".monaco-dialog-box").getByRole("button", { name: "Accept" }).click();
    await panel.getByText("Tidy now.").first().waitFor();
    expect([h.exists("site/more.txt"), h.exists("site/notes.txt")]).toEqual([false, false]);

    // A goal, in the other root.
    await w.run("Hearth: New Session");
    await panel.getByLabel("Folder").selectOption({ label: "api" });
    await panel.getByRole("button", { name: "Goal" }).click();
    await panel.getByLabel("Go on until").fill("test -f a.txt");
    h.model.script("It is there.");
    await w.say("Keep a.txt");
    await panel.getByText("Passed on").first().waitFor();
    await panel.getByRole("link", { name: /^Back/ }).click();
    await panel.getByRole("heading", { name: "api" }).waitFor();
    await panel.getByRole("link", { name: /Fix this problem/ }).waitFor();
  },
  TIMEOUT,
);
