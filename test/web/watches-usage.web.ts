import { describe, expect, test } from "vitest";
import { startDaemonWithClock } from "../support/clock.ts";
import { startHearth } from "../support/index.ts";
import { onStage } from "../tools/forge/contract.ts";
import { startGitHub } from "../tools/forge/github-stage.ts";
import { expectAccessible, hasChromium, openPage } from "./rig.ts";

const DAY_MS = 86_400_000;
const button = (within, name) => within.getByRole("button", { name, exact: true });
const sees = (within, text) => within.getByText(text).first().waitFor();

describe.skipIf(!hasChromium).each(["desktop", "phone"] as const)("on a %s", (size) => {
  test("watches are added, paused and removed, and one that cannot poll says why", async () => {
    const { h, stage, client, push, config } = await onStage(startGitHub);
    push("work", "README.md", "ours");
    await stage.openPull("dev", { title: "Work", branch: "work" });
    const { sessionId } = await client.call("session/create", { cwd: h.project });
    const triggers = async () => (await client.call("watch/list", { sessionId })).watches.map(({ on }) => on);
    const { page } = await openPage(h, { size, path: "/watches" });
    await sees(page, "No watches");
    const dialog = page.getByRole("dialog");
    const add = async (kind, label, value, prompt, firings?) => {
      await button(page, "Add a watch").click();
      await dialog.getByLabel("When").selectOption(kind);
      await dialog.getByLabel(label).fill(value);
      await dialog.getByLabel("Prompt").fill(prompt);
      if (firings) {
        await dialog.getByText("Goal and limits").click();
        await dialog.getByLabel("Most firings").fill(firings);
      }
      await button(dialog, "Add").click();
    };
    await add("time", "Date and time", "2020-01-01T09:00", "See whether the deployment is healthy");
    await sees(dialog, "not in the future");
    await expectAccessible(page);
    await dialog.getByLabel("When").selectOption("delay");
    await dialog.getByLabel("Minutes").fill("90");
    await dialog.getByText("Goal and limits").click();
    await dialog.getByLabel("Goal", { exact: true }).fill("npm test");
    await dialog.getByLabel("Budget in dollars").fill("2.5");
    expect(await dialog.getByLabel("Most firings").count(), "it fires once").toBe(0);
    await button(dialog, "Add").click();
    await add("schedule", "Schedule", "0 3 1 1 *", "Upgrade the dependencies", "3");
    await add("file", "File or folder", "errors.log", "Fix what is new in the log");
    await add("pr", "Number or branch", "#1", "See to the reviews");
    await sees(page, "Waits for news of pull request 1");
    expect(await triggers()).toEqual([{ seconds: 5400 }, { cron: "0 3 1 1 *" }, { file: "errors.log" }, { pr: 1 }]);
    const [timed, scheduled] = (await client.call("watch/list", { sessionId })).watches;
    expect(timed).toMatchObject({ until: { command: "npm test" }, budgetUsd: 2.5 });
    expect(scheduled.maxFirings).toBe(3);

    await button(page, "Pause all").click();
    await sees(page, "have been paused since");
    expect((await client.call("work/get", {})).pausedSince).toBeDefined();
    h.writeConfig({ ...config, forgeTokens: { [stage.host]: "expired" } });
    await button(page, "Unpause").click();
    await sees(page.getByRole("listitem").filter({ hasText: "pull request 1" }), "may have expired");
    await expectAccessible(page);
    h.writeConfig({ ...config, forgeTokens: { [stage.host]: stage.token } });
    await button(page, "Try again").click();
    await page.getByText("may have expired").waitFor({ state: "detached" });

    await page.goto(page.url().replace("/watches", `/sessions/${sessionId}/watches`));
    await page.getByRole("button", { name: "Remove the watch: Upgrade" }).click();
    await button(dialog, "Remove").click();
    await page.getByText("Waits for the schedule").waitFor({ state: "detached" });
    expect(await triggers()).toHaveLength(3);
  });

  test("usage is charted for the chosen period, and an unknown price is not taken for nothing", async () => {
    const h = await startHearth({ config: { prices: { dear: { input: 2, output: 10, cacheRead: 1 } } } });
    const clock = await startDaemonWithClock(h, -10 * DAY_MS);
    const client = await h.connect();
    const spend = async (model, scale) => {
      h.model.script({
        text: "Hello.",
        usage: { input: 0, output: scale * 1e5, cacheRead: scale * 1e5, cacheWrite: 0 },
      });
      const { sessionId } = await client.call("session/create", { cwd: h.project, settings: { model } });
      await (await client.openSession(sessionId)).send("Hi");
    };
    await spend("dear", 3);
    clock.advance(8 * DAY_MS);
    await spend("dear", 1);
    await spend("unheard-of", 1);
    clock.advance(2 * DAY_MS);

    const { page } = await openPage(h, { size, path: "/usage" });
    await page.getByRole("img", { name: "requests on 2 of 30 days. The most was $3.30" }).waitFor();
    const models = page.getByRole("region", { name: "By model", exact: true });
    await sees(models.getByRole("listitem").filter({ hasText: "unheard-of" }), "cost unknown");
    await sees(page.getByRole("region", { name: "By project", exact: true }), "$4.40 + unknown");
    await models.getByText("Show as a table").click();
    expect(await models.getByRole("row", { name: "dear" }).innerText()).toMatch(/\$0\.40\s+\$4\.40/);
    await expectAccessible(page);
    await button(page, "7 days").click();
    await page.getByRole("img", { name: "requests on 1 of 7 days. The most was $1.10" }).waitFor();
    await button(page, "Today").click();
    await sees(page, "No requests in this period");
  });
});
