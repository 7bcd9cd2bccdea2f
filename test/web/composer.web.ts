import { join } from "node:path";
import { expect, test } from "vitest";
import { PNG } from "../daemon/interchange/logs.ts";
import { call, ofType, ROOT, startSession, until, untilIdle, YOLO } from "../support/index.ts";
import { expectAccessible, hasChromium, openPage } from "./rig.ts";

test.skipIf(!hasChromium)("commands, pasted and dropped images, and a prompt whose answer is lost", async () => {
  const { h, model, hearth, sessionId } = await startSession({
    files: { ".claude/commands/explain.md": "Explain @a.txt to $ARGUMENTS", "a.txt": "Aardvark\n" },
  });
  model.respond(() => "Done.");
  const { page } = await openPage(h);
  const methods: string[] = [];
  await page.routeWebSocket(/socket/, (socket) => {
    let isDeaf = false;
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      methods.push(JSON.parse(String(message)).method);
      isDeaf ||= String(message).includes("Only once") && methods.filter((m) => m === "session/prompt").length === 3;
      server.send(message);
    });
    server.onMessage((message) => void (isDeaf || socket.send(message)));
  });
  await page.goto(`${page.url()}sessions/${sessionId}`);
  const box = page.getByRole("textbox", { name: "Prompt" });
  const say = async (text: string): Promise<void> => {
    await box.fill(text);
    await box.press("Enter");
  };
  const untilSent = async (): Promise<void> => {
    await expect.poll(() => box.inputValue()).toBe("");
    await untilIdle(hearth, sessionId);
  };

  await say("/model big");
  await page.getByRole("alert").getByText("/model works only in the terminal. Here, use the controls").waitFor();
  expect(methods).toContain("session/typing");
  await say("/explian");
  await page.getByRole("alert").getByText("Here you can use /compact, /explain").waitFor();
  await expectAccessible(page);
  await say("/explain a child");
  await untilSent();
  expect(JSON.stringify(model.lastRequest.body.messages)).toMatch(/(?=.*to a child)(?=.*Aardvark)/);

  await box.evaluate((element, png) => {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))], "a.png", { type: "image/png" }));
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData: files, bubbles: true }));
    Object.assign(window, { files });
  }, PNG);
  await page.getByAltText("Attached image 1").waitFor();
  await page.locator(".prompt-controls").dispatchEvent("drop", { dataTransfer: await page.evaluateHandle("files") });
  await page.getByAltText("Attached image 2").waitFor();
  await say("/etc/hosts is no command");
  await untilSent();
  expect(JSON.stringify(model.lastRequest.body).split(PNG)).toHaveLength(3);

  const prompts = async () => ofType(await h.events(sessionId), "prompt.queued").map(({ text }) => text);
  await say("Only once");
  await until(async () => (await prompts()).includes("Only once"));
  await page.reload();
  await expect.poll(() => box.inputValue()).toBe("Only once");
  await box.press("Enter");
  await untilSent();
  expect((await prompts()).slice(1)).toEqual(["/etc/hosts is no command", "Only once"]);

  await say("/compact");
  await untilSent();
  expect(ofType(await h.events(sessionId), "prompt.queued").at(-1)).toMatchObject({ compact: true });

  await page.getByRole("link", { name: "New task" }).click();
  await page.getByRole("textbox", { name: "Task" }).fill("/explain a judge");
  await page.getByRole("button", { name: "Start" }).click();
  await expect.poll(() => JSON.stringify(model.lastRequest.body.messages)).toMatch(/(?=.*to a judge)(?=.*Aardvark)/);
});

test.skipIf(!hasChromium)("an old plan shows, a form is filled in, and a tab without timers is told", async () => {
  const args = [join(ROOT, "test/daemon/extensions/newest-server.mjs")];
  const { h, model, hearth, session, sessionId } = await startSession({
    config: { mcpServers: { trips: { command: process.execPath, args } } },
  });
  const { page } = await openPage(h, { size: "phone" });
  model.script(call("update_plan", { plan: [{ step: "Book the trip", status: "completed" }] }), "Planned.");
  await session.send("Plan it", { settings: YOLO });
  for (let count = 0; count < 200; count++) await hearth.call("session/update", { sessionId, title: `Trip ${count}` });
  const { events } = await hearth.call("session/events", { sessionId });
  expect(ofType(events, "plan.updated")).toEqual([]);
  await page.getByRole("region", { name: "Sessions" }).getByRole("link", { name: /Trip/ }).click();
  await page.locator(".dock-plan").getByText("1 of 1").waitFor();

  model.script(call("mcp", { server: "trips", tool: "book" }), "Booked.");
  await hearth.call("session/prompt", { sessionId, text: "Book it", unattended: "wait", settings: YOLO });
  const card = page.getByRole("article");
  const answer = async (field: string, words: string): Promise<void> => {
    await card.getByText(field).first().waitFor();
    await card.getByRole("textbox").fill(words);
    await card.getByRole("button", { name: "Answer", exact: true }).click();
  };
  await answer("seats", "12");
  await answer("does not fit", "2");
  await card.getByRole("button", { name: "Fish" }).waitFor();
  await card.getByRole("button", { name: "Fish" }).click();
  await answer("extras", "bag");
  await answer("window", "-");
  await card.getByRole("button", { name: "Send", exact: true }).waitFor();
  await expectAccessible(page);
  await card.getByRole("button", { name: "Send", exact: true }).click();
  await card.waitFor({ state: "detached" });
  await untilIdle(hearth, sessionId);
  expect(JSON.parse(model.lastRequest.lastResults[0].text)).toMatchObject({ seats: 2, meal: "f", extras: ["bag"] });
  model.script(call("mcp", { server: "trips", tool: "book" }), "Not booked.");
  await hearth.call("session/prompt", { sessionId, text: "Again", unattended: "wait", settings: YOLO });
  await card.getByRole("button", { name: "Give no answer" }).click();
  await untilIdle(hearth, sessionId);
  expect(model.lastRequest.lastResults[0].text).toContain("decline");

  await expect.poll(() => page.title()).not.toMatch(/^\(/);
  await page.evaluate(`window.told = [];
    window.setTimeout = window.requestAnimationFrame = () => 0;
    document.hasFocus = () => false;
    window.Notification = class extends EventTarget {
      static permission = "granted";
      constructor(title) { super(); told.push(title); }
    }`);
  model.script(call("bash", { command: "touch one" }), call("bash", { command: "mkdir two" }), "Made.");
  const other = await hearth.createSession({ cwd: h.project });
  await hearth.call("session/prompt", { sessionId: other.id, text: "Make them", unattended: "wait" });
  const told = () => page.evaluate("told.filter((title) => title.includes('answer')).length");
  await expect.poll(told).toBe(1);
  expect(await page.title()).toMatch(/^\(1\)/);
  const [{ approvalId }] = (await hearth.call("approval/list", {})).approvals;
  await hearth.call("approval/answer", { approvalId, decision: "allow" });
  await expect.poll(told).toBe(2);

  await page.goto(new URL(page.url()).origin);
  await card.getByRole("button", { name: "Always…" }).click();
  await card.getByRole("button", { name: "In this project" }).click();
  await untilIdle(hearth, other.id);
  expect(JSON.stringify(await hearth.call("permissions/list", { sessionId }))).toContain("mkdir");
});
