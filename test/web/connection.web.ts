import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startHearth, startSession } from "../support/index.ts";
import { expectAccessible, hasChromium, newTab, openPage, startWeb } from "./rig.ts";

test.skipIf(!hasChromium)("a link signs one browser in, once", async () => {
  const h = await startHearth();
  const { page, web } = await openPage(h);
  expect(page.url()).not.toContain(new URL(web.url).hash);
  expect(await page.context().cookies()).toEqual([]);

  const other = (await newTab({ size: "phone" })).page;
  await other.goto(web.url);
  await other.getByRole("heading", { name: "This link has been used, or has expired" }).waitFor();
  await expectAccessible(other);
  await other.reload();
  await other.getByRole("heading", { name: "This browser is not signed in" }).waitFor();

  await h.cli(["web", "--sign-out"]);
  await page.getByRole("heading", { name: "This browser is not signed in" }).waitFor();
});

test.skipIf(!hasChromium)("the first load is under 250 KB, and the content policy lets nothing else in", async () => {
  const h = await startHearth();
  const [web, { page, faults }] = await Promise.all([startWeb(h), newTab()]);
  const sizes: Promise<{ responseBodySize: number }>[] = [];
  page.on("requestfinished", (request) => sizes.push(request.sizes()));
  await page.goto(web.url, { waitUntil: "networkidle" });
  await page.getByRole("navigation").first().waitFor();
  const bytes = (await Promise.all(sizes)).reduce((sum, { responseBodySize }) => sum + responseBodySize, 0);
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(250_000);
  expect(faults).toEqual([]);

  const image = page.evaluate(`Object.assign(new Image(), { src: "${h.model.url}/pixel.png" }).decode()`);
  await expect(image).rejects.toThrow();
  await expect(page.evaluate('document.body.innerHTML = "<b>text</b>"')).rejects.toThrow("TrustedHTML");
  await expect.poll(() => faults.join()).toMatch(/img-src.*TrustedHTML/s);
  expect(h.model.lookups).not.toContain("/pixel.png");
  faults.length = 0;
});

test.skipIf(!hasChromium)("the page catches up after a sleep, a killed daemon and a restarted server", async () => {
  const { h, session } = await startSession();
  const { page, faults, web } = await openPage(h, { path: `/sessions/${session.id}` });
  const prompt = page.getByRole("textbox").last();
  await prompt.fill("A draft");
  const said: string[] = [];
  const say = async (text: string) => {
    h.model.script(text);
    await session.send("Go on");
    said.push(text);
  };
  const expectEachOnce = async () => {
    await page.getByText(said.at(-1), { exact: true }).first().waitFor();
    for (const text of said) expect(await page.getByText(text, { exact: true }).count(), text).toBe(1);
    expect(await prompt.inputValue()).toBe("A draft");
  };
  await say("Before anything.");
  await expectEachOnce();

  // To a page, a sleep is a clock that jumps while its connection says nothing.
  web.child.kill("SIGSTOP");
  await say("During the sleep.");
  const redialled = page.waitForEvent("websocket");
  await page.evaluate("{ const real = Date.now; Date.now = () => real() + 3_600_000; }");
  await redialled;
  web.child.kill("SIGCONT");
  await expectEachOnce();

  await h.killDaemon();
  await say("After the kill.");
  await expectEachOnce();

  await web.stop();
  await say("While the server was down.");
  await startWeb(h);
  await expectEachOnce();
  // Chromium reports each attempt on a closed port, and a page cannot keep it from that.
  expect(faults.splice(0).filter((fault) => !fault.startsWith("WebSocket connection to"))).toEqual([]);
});

test.skipIf(!hasChromium)("the file that a browser is opened on signs it in, and so does a tunnel's link", async () => {
  const h = await startHearth();
  const web = { port: 0 };
  // What `ssh -L` does.
  const forward = createServer((near) => pipeline(near, connect(web.port, "127.0.0.1"), near, () => {}));
  await once(forward.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void forward.close());
  const { origin, tunnelUrl } = await startWeb(h, ["--tunnel", `127.0.0.1:${(forward.address() as AddressInfo).port}`]);
  web.port = Number(new URL(origin).port);

  await h.cli(["web"], { env: { BROWSER: "true" } });
  const links = join(h.home, "web", "links");
  const file = join(
    links,
    readdirSync(links).find((name) => name.endsWith(".html")),
  );
  const { page } = await newTab();
  for (const url of [pathToFileURL(file).href, tunnelUrl]) {
    await page.goto(url, { waitUntil: "commit" });
    await page.getByRole("navigation").first().waitFor();
  }
  expect(page.url()).toBe(new URL("/", tunnelUrl).href);
});
