import { expect, test } from "vitest";
import { call, nextApproval, startHearth, untilIdle } from "../support/index.ts";
import { expectAccessible, hasChromium, openPage } from "./rig.ts";

/** Over the million characters at which a question's diff is cut. */
const LONG = Array.from({ length: 900 }, (_, line) => `line ${line} ${"x".repeat(1200)}`).join("\n");

test.skipIf(!hasChromium).for([
  ["desktop", "light"],
  ["phone", "dark"],
] as const)("the inbox takes every kind of answer, on a %s in %s", async ([size, colorScheme]) => {
  const h = await startHearth({ files: { "a.ts": "const limit = 1;\n" } });
  const hearth = await h.connect();
  const { page } = await openPage(h, { size, colorScheme, permissions: ["notifications"] });
  await page.addInitScript(`window.Notification = class {
    constructor() { if (location.hash === "#android") throw new TypeError("Illegal constructor"); }
    static permission = "default";
    static requestPermission = async () => "granted";
  }`);
  await page.reload();
  await page.getByText("No sessions yet").waitFor();
  await expectAccessible(page);
  const turnOn = page.getByRole("button", { name: "Turn on notifications" });
  await turnOn.click();
  await turnOn.waitFor({ state: "detached" });
  await page.evaluate("history.replaceState(null, '', '#android')");
  await page.reload();
  await page.getByText("No sessions yet").waitFor();
  expect(await turnOn.count()).toBe(0);
  await page.evaluate(`document.hasFocus = () => false; window.told = [];
    window.Notification = class extends EventTarget {
      static permission = "granted";
      constructor(title) { super(); told.push(title); }
    }`);

  h.model.script(
    call("edit_file", { path: "a.ts", old_string: "1", new_string: "2" }),
    call("bash", { command: "touch safe\u202etxt.sh" }),
    call("bash", { command: "touch made" }),
    call("ask_user", { question: "Which colour?", choices: ["Red", "Blue"] }),
    call("write_file", { path: "long.txt", content: size === "desktop" ? LONG : "line 899" }),
    "The zebra is done.",
  );
  const { id: sessionId } = await hearth.createSession({ cwd: h.project });
  await hearth.call("session/prompt", { sessionId, text: "Raise the limit", unattended: "wait" });
  const card = page.getByRole("article");
  const press = (name: string) => card.getByRole("button", { name, exact: true }).click();

  await expect.poll(() => card.locator("mark").allTextContents()).toEqual(["1", "2"]);
  await expect.poll(() => page.title()).toBe("(1) Hearth");
  await expect.poll(() => page.evaluate("told")).toEqual(["Hearth needs an answer"]);
  await expectAccessible(page);
  await press("Allow");

  await card.getByText("touch safe<U+202E>txt.sh").waitFor();
  expect(h.read("a.ts")).toBe("const limit = 2;\n");
  // The second half of a double click on the question before must not allow this one.
  await card.getByRole("button", { name: "Allow" }).dispatchEvent("click", { detail: 2 });
  await press("Deny…");
  await card.getByRole("textbox").fill("Use a plain name");
  await page.reload();
  await press("Deny");

  await card.getByText("touch made").first().waitFor();
  await press("Always…");
  await expectAccessible(page);
  await press("In this session");
  await press("Blue");

  await card.locator(".hunk-added").last().filter({ hasText: "line 899" }).waitFor();
  expect(Boolean((await nextApproval(hearth)).isDiffCut)).toBe(size === "desktop");
  await press("Allow");
  await untilIdle(hearth, sessionId);
  const { results } = await h.model.request(5);
  expect(results.map(({ ok }) => ok)).toEqual([true, false, true, true, true]);
  expect(results[1].text).toContain("Use a plain name");
  expect(results[3].text).toContain("Blue");
  expect(JSON.stringify(await hearth.call("permissions/list", { sessionId }))).toContain("touch");

  const board = page.getByRole("region", { name: "Sessions" });
  await board.getByText("Completed").waitFor();
  expect(await page.title()).toBe("Hearth");
  await page.getByRole("searchbox").fill("giraffe");
  await board.getByText("No session matches").waitFor();
  await page.getByRole("searchbox").fill("zebra");
  await board.getByRole("link", { name: /zebra/ }).press("Enter");
  await page.getByRole("heading", { name: "Raise the limit" }).waitFor();
  expect(new URL(page.url()).pathname).toBe(`/sessions/${sessionId}`);
  await expect.poll(async () => (await hearth.call("session/get", { sessionId })).outcome).toBeUndefined();
  await page.goBack();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
});
