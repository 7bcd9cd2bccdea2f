import { describe, expect, test } from "vitest";
import { numbered, startProject } from "../daemon/landing/rig.ts";
import { deferred, untilIdle, YOLO } from "../support/index.ts";
import { expectAccessible, hasChromium, openPage } from "./rig.ts";

const button = (within, name) => within.getByRole("button", { name, exact: true });
const sees = (within, text) => within.getByText(text).first().waitFor();
const PRICE = numbered("export const price =");

describe.skipIf(!hasChromium).each(["desktop", "phone"] as const)("on a %s", (size) => {
  test("hunks are kept, reverted and commented on, and the rest lands", async () => {
    const { h, sh, client, start, turn, bash } = await startProject({ files: { "src/price.ts": PRICE } });
    const changed = PRICE.replace("= 2\n", "= round(2);\n").replace("= 25\n", "= 25; // <img src=x>\n");
    const work = await start("rounding", { "src/price.ts": changed });
    const price = () => h.read(`${work.cwd}/src/price.ts`);
    const { page } = await openPage(h, { size, path: `/sessions/${work.sessionId}/review` });
    const [first, second] = [1, 22].map((line) => page.getByRole("group", { name: `Line ${line} of src/price.ts` }));
    await sees(second, "<img src=x>");
    await button(page, "Side by side").click();
    await page.locator(".hunk-split").first().waitFor();
    await page.keyboard.press("v");
    await page.locator(".hunk-unified").first().waitFor();

    await button(page, "Keep file").click();
    await sees(page, "2 of 2 kept");
    await button(page, "Keep file").click();
    await sees(page, "0 of 2 kept");
    await button(page, "Revert file").click();
    await sees(page, "No changes");
    expect(price()).toBe(PRICE);
    await page.keyboard.press("u");
    await second.waitFor();
    await page.keyboard.press("?");
    await sees(page.getByRole("dialog"), "Land the worktree");
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    for (const key of "nxu") {
      await page.keyboard.press(key);
      await second.waitFor({ state: key === "x" ? "detached" : "visible" });
    }
    await page.keyboard.press("p");

    await page.keyboard.press("y");
    await sees(page, "1 of 2 kept");
    const review = () => client.call("review/get", { sessionId: work.sessionId });
    await expect.poll(async () => (await review()).files[0].hunks[0].isKept).toBe(true);
    await page.keyboard.press("c");
    await second.getByRole("textbox").pressSequentially("why x?");
    await button(first, "Comment").click();
    await first.getByRole("textbox").fill("Name this constant");
    await page.reload();
    expect(await second.getByRole("textbox").inputValue()).toBe("why x?");

    await button(first, "Revert").click();
    await sees(page, "1 comment on lines that have since changed");
    expect(price()).not.toContain("round");
    await expectAccessible(page);
    await button(page, "Undo revert").click();
    await first.waitFor();
    expect(price()).toBe(changed);

    h.model.script("Will do.");
    await button(page, "Send 2 comments").click();
    await sees(page, "Sent 2 comments");
    await untilIdle(client, work.sessionId);
    expect(h.model.requests).toHaveLength(1);
    expect(JSON.stringify(h.model.lastRequest.body.messages)).toMatch(/why x.*Name this constant.*round\(2\)/);
    if (size === "desktop") await h.killDaemon();
    await turn(work, "Add notes", bash("echo Rounded > notes.md"), "Done.");
    await page.getByRole("heading", { name: "notes.md" }).waitFor();

    const dialog = page.getByRole("dialog");
    await button(page, "Discard").click();
    await button(dialog, "Discard").click();
    await sees(page, "rounding was discarded");
    await dialog.waitFor({ state: "detached" });
    expect(h.exists(work.cwd)).toBe(false);
    await button(page, "Restore").click();
    await first.waitFor();

    const landing = page.getByRole("region", { name: "Landing" });
    const land = async (check) => {
      await button(page, "Land").click();
      await dialog.getByLabel("Check", { exact: true }).fill(check);
      await button(dialog, "Land").click();
    };
    await land("echo tests are $((1+1))0% done; sleep 600");
    await sees(landing, "tests are 20% done");
    await button(landing, "Cancel").click();
    await sees(landing, "The landing was cancelled");

    h.write({ "notes.md": "Theirs\n" });
    sh("git add .; git commit -qm Notes");
    await land("");
    await sees(landing.getByRole("list", { name: "Files in conflict" }), "notes.md");
    sh("git reset -q --hard HEAD~");
    await land("cat fixed");
    await sees(landing, "Not landed: the check failed");
    await sees(landing.getByRole("region", { name: "Output" }), "No such file");
    expect(await landing.innerText()).not.toContain("hearth land");
    await expectAccessible(page);

    h.model.script(bash("touch fixed"), "Fixed.");
    await button(landing, "Let the agent fix it").click();
    await landing.getByRole("heading", { name: "Landed", exact: true }).waitFor();
    expect([h.read("src/price.ts"), h.exists("fixed")]).toEqual([changed, true]);
    await page.locator(".review-total", { hasText: "landed on main" }).waitFor();
    expect(await button(page, "Revert").count()).toBe(0);
  });

  test("attempts are compared, and a large review is drawn a part at a time", async () => {
    const { h, sh, client, bash } = await startProject({ files: { "test/t.sh": "test -f fixed\n" } });
    const work = {
      cheat: "echo > test/t.sh",
      long: "touch fixed; for n in $(seq 100 169); do seq 3 > part-$n.txt; done",
      short: "seq 3 > fixed",
    };
    const held = deferred();
    h.model.respond(async ({ body, results }) => {
      if (body.model === "short") await held.promise;
      return results.length > 0 ? "Done." : bash(work[body.model]);
    });
    const { sessionIds } = await client.call("attempts/start", {
      ...{ cwd: h.project, text: "Fix it", count: 3, models: Object.keys(work), settings: YOLO },
      ...{ turnSettings: YOLO, until: { command: "sh test/t.sh" } },
    });
    const { page } = await openPage(h, { size, path: `/sessions/${sessionIds[0]}/attempts` });
    const card = (name) => page.getByRole("listitem", { name, exact: true });
    await sees(page, "still at work");
    held.resolve();
    await sees(page, "Best: fix-3. It passed with the smallest diff.");
    await sees(card("fix"), "Touched test/t.sh");
    await expectAccessible(page);
    await button(card("fix"), "Discard").click();
    await button(page.getByRole("dialog"), "Discard").click();
    await button(card("fix"), "Restore").waitFor();
    await card("fix").getByRole("link", { name: "fix", exact: true }).click();
    await sees(page.locator(".session-head"), "fix (discarded)");
    await page.goBack();

    await card("fix-2").getByRole("link", { name: "Review" }).click();
    await page.locator(".review-total", { hasText: "71 files" }).waitFor();
    expect(await page.locator(".review-file").count()).toBe(60);
    if (size === "phone") await page.locator("summary", { hasText: "Files" }).click();
    await page.getByLabel("Find a file").fill("169");
    await page.getByRole("button", { name: "part-169.txt" }).click();
    await expect.poll(() => page.locator(":focus").getAttribute("aria-label")).toBe("Line 1 of part-169.txt");
    await page.goBack();

    await button(card("fix-3"), "Land").click();
    await expectAccessible(page);
    h.model.respond(({ lastResults }) => (lastResults.length > 0 ? "Mended." : bash("touch mended")));
    await page.getByLabel("Commit message").fill("Fix the café");
    await page.getByLabel("Check", { exact: true }).fill("test -f mended");
    await page.getByLabel("Let the agent fix").check();
    await button(page.getByRole("dialog"), "Land").click();
    await page.getByRole("heading", { name: "Landed", exact: true }).waitFor();
    expect(sh("cat fixed")).toBe("1\n2\n3");
    expect(sh("git log --format=%s")).toContain("Fix the café");
    expect(h.exists("mended")).toBe(true);
  });
});
