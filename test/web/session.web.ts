import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { PNG } from "../daemon/interchange/logs.ts";
import { call, deferred, ofType, startHearth, startSession, untilIdle } from "../support/index.ts";
import { expectAccessible, hasChromium, openPage } from "./rig.ts";

const REPLY = `## Result
**Bold**, [a site](https://example.com/), [a script](javascript:alert(1)), ![a pixel](https://example.com/p.png)
and <img src=x onerror=alert(1)>.

- [x] ticked

\`\`\`ts
const answer = 42;
\`\`\``;

describe.skipIf(!hasChromium).for([
  ["desktop", "dark"],
  ["phone", "light"],
] as const)("on a %s in %s", ([size, colorScheme]) => {
  test("a session is planned, prompted, steered, stopped and undone, and outlives its daemon", async () => {
    const { h, model, hearth, sessionId } = await startSession({ files: { "a.txt": "old\n" } });
    const { page } = await openPage(h, { size, colorScheme, path: `/sessions/${sessionId}` });
    const talk = page.getByRole("region", { name: "Conversation" });
    const box = page.getByRole("textbox", { name: "Prompt" });
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
    const say = async (text: string, button = "Send"): Promise<void> => {
      await box.fill(text);
      await (size === "desktop" && button !== "Queue" ? box.press("Enter") : press(button));
    };

    await page.getByLabel("Mode", { exact: true }).selectOption("plan");
    await page.getByRole("button", { name: /^Model/ }).click();
    await page.getByRole("dialog").getByLabel("Model").fill("claude-sonnet-5-6");
    await expectAccessible(page);
    await press("Use this model");
    await page.getByRole("button", { name: /claude-sonnet-5-6/ }).waitFor();

    const attach = (name: string, mimeType: string) =>
      page.locator("input[type=file]").setInputFiles({ name, mimeType, buffer: Buffer.from(PNG, "base64") });
    await attach("notes.pdf", "application/pdf");
    await page.getByText("notes.pdf cannot be attached").waitFor();
    await attach("pixel.png", "image/png");
    await page.getByAltText("Attached image 1").waitFor();
    const steered = deferred();
    model.script(
      "First I will edit.",
      call("update_plan", { plan: [{ step: "Edit the file", status: "in_progress" }] }),
      {
        text: ["Streaming ", "on."],
        hangAfter: 1,
        resume: steered.promise,
        ...call("edit_file", { path: "a.txt", old_string: "old", new_string: "new" }),
      },
      call("spawn_agents", { tasks: [{ agent: "file-picker", prompt: "Look around" }] }),
      "Nothing here.",
      call("TodoWrite", { todos: [{ content: "Edit the file", status: "completed" }] }),
      REPLY,
    );
    await say("Change the file");
    await talk.getByRole("article").waitFor();
    await page.getByRole("link", { name: "Back to the inbox" }).click();
    await page.getByRole("article").getByText("First I will edit.").waitFor();
    await press("Start");
    await page.goBack();
    expect(await model.request(0)).toMatchObject({ model: "claude-sonnet-5-6" });
    expect(JSON.stringify((await model.request(0)).body)).toContain(PNG);
    await talk.getByText("Streaming", { exact: true }).waitFor();
    await page.getByText("Edit the file").locator("visible=true").waitFor();
    await say("Be brief", "Steer");
    await talk.getByText("Joins the turn at its next step").waitFor();
    steered.resolve();
    await press("Allow");
    await talk.getByRole("heading", { name: "Result" }).waitFor();
    expect((await model.request(3)).userTexts.join()).toContain("Be brief");
    expect(await talk.getByRole("button", { name: /of 1 done/ }).count(), "one line for each plan").toBe(2);

    const links = await talk.locator(".markdown a").evaluateAll((all) => all.map((a) => a.getAttribute("href")));
    expect(links).toEqual(["https://example.com/", "https://example.com/p.png"]);
    expect(await talk.locator("img").count(), "only the attached image").toBe(1);
    await talk.getByText("<img src=x onerror=alert(1)>").waitFor();
    await talk.locator(".code-keyword", { hasText: "const" }).waitFor();
    await talk.getByRole("button", { name: /edit a.txt/ }).click();
    await talk.locator(".hunk-added", { hasText: "new" }).waitFor();
    await expectAccessible(page);
    expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);

    await box.fill("A draft");
    await talk.getByRole("link", { name: /file-picker/ }).click();
    await talk.getByText("Nothing here.").waitFor();
    await page.goBack();
    await press("Undo…");
    await page.getByRole("dialog").locator(".hunk-added", { hasText: "old" }).waitFor();
    await press("Undo");
    await talk.getByText("Undone: put back a.txt").waitFor();
    expect(h.read("a.txt")).toBe("old\n");

    await h.killDaemon();
    model.script("Back again.", { text: ["Never ", "ending"], hangAfter: 1 });
    await hearth.call("session/prompt", { sessionId, text: "From a terminal", id: "once" });
    await talk.getByText("Back again.").waitFor();
    expect(await talk.getByRole("heading", { name: "Result" }).count()).toBe(1);
    expect(await box.inputValue()).toBe("A draft");

    await untilIdle(hearth, sessionId);
    await press("Send");
    await talk.getByText("Never", { exact: true }).waitFor();
    await say("And then this", "Queue");
    await talk.getByText("Waits for its turn").waitFor();
    await press("Stop");
    await expect.poll(() => box.inputValue()).toBe("And then this");
    await untilIdle(hearth, sessionId);
    const prompts = ofType(await h.events(sessionId), "user.message").map(({ text }) => text);
    expect(prompts).toEqual(["Change the file", "Be brief", "From a terminal", "A draft"]);
  });

  test("a new task gets its goal and worktree, or several attempts", async () => {
    const h = await startHearth({ files: { "a.txt": "a\n" } });
    const git = (...args: string[]) => execFileSync("git", args, { cwd: h.project, env: h.env });
    git("init", "-q");
    git("add", ".");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Begin");
    h.model.respond(({ results }) => (results[0] ? "Made." : call("write_file", { path: "made.txt", content: "x" })));
    const hearth = await h.connect();
    const { page } = await openPage(h, { size, colorScheme, path: "/new" });
    const start = async (where: string, folder: string): Promise<void> => {
      await page.getByRole("textbox", { name: "Task" }).fill("Make the file");
      await page.getByLabel("Folder").fill(folder);
      await page.getByLabel("Mode", { exact: true }).selectOption("yolo");
      await page.getByRole("button", { name: where }).click();
      await page.getByLabel("Goal").and(page.locator("input")).fill("test -f made.txt");
      await page.getByRole("button", { name: "Start" }).click();
    };

    await start("In a worktree", h.path("missing"));
    await page.getByRole("alert").getByText("missing").waitFor();
    await expectAccessible(page);
    await start("In a worktree", h.project);
    await page.locator(".receipt").getByText("Goal met").waitFor();
    expect(h.exists("made.txt")).toBe(false);
    await expectAccessible(page);

    await page.goBack();
    await start("Best of N", h.project);
    await page.waitForURL(/\/attempts$/);
    expect((await hearth.call("session/list", { inWorktree: true })).sessions).toHaveLength(4);
  });
});

test.skipIf(!hasChromium)("a long session opens at its end, and only a part is ever in the document", async () => {
  const h = await startHearth();
  const [sessionId, count] = [randomUUID(), 10_000];
  const records = Array.from({ length: count }, (_, index) => {
    const type = index % 2 ? "assistant" : "user";
    const message = { id: `m${index}`, role: type, content: [{ type: "text", text: `Message ${index}.` }] };
    const place = { uuid: `u${index}`, parentUuid: index ? `u${index - 1}` : null, sessionId, cwd: h.project };
    return JSON.stringify({ type, message, timestamp: "2026-01-01T00:00:00Z", ...place });
  });
  h.write({ "log.jsonl": `${records.join("\n")}\n` });
  const hearth = await h.connect();
  const imported = await hearth.call("log/import", { path: h.path("log.jsonl") });
  expect((await hearth.call("session/get", { sessionId: imported.sessionId })).seq).toBeGreaterThanOrEqual(20_000);
  const { page, web } = await openPage(h, { path: `/sessions/${imported.sessionId}` });
  const talk = page.getByRole("region", { name: "Conversation" });
  const numbers = async () => ((await talk.innerText()).match(/(?<=Message )\d+/g) ?? []).map(Number);
  await talk.getByText(`Message ${count - 1}.`).waitFor();

  for (let round = 0; round < 6; round++) {
    const [first] = await numbers();
    await talk.evaluate((element) => element.scrollTo(0, 0));
    await expect.poll(async () => (await numbers())[0]).toBeLessThan(first);
    const box = await talk.getByText(`Message ${first}.`).boundingBox();
    expect(box?.y, "what was being read stays in its place").toBeLessThan(250);
    expect(box?.y).toBeGreaterThan(0);
  }
  const shown = await numbers();
  expect(shown).toEqual(shown.map((_, index) => shown[0] + index));
  expect(shown.length).toBeLessThanOrEqual(150);
  expect(shown).not.toContain(count - 1);
  await page.getByRole("button", { name: "Go to the latest" }).click();
  await talk.getByText(`Message ${count - 1}.`).waitFor();

  await page.goto(`${web.origin}/sessions/unknown`);
  await page.getByRole("alert").getByText("unknown").waitFor();
  await expectAccessible(page);
});
