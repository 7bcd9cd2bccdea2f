// The real page in Chromium, on a real `hearth web` and daemon.
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import type { Harness } from "../support/index.ts";
import { startWeb, type Web } from "../support/web.ts";

export { hasChromium } from "../support/chromium.ts";
export { startWeb, type Web };

export const SIZES = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true, deviceScaleFactor: 2 },
} satisfies Record<string, BrowserContextOptions>;

export interface PageOptions extends Pick<BrowserContextOptions, "colorScheme" | "permissions"> {
  size?: keyof typeof SIZES;
  /** Where to go once signed in. */
  path?: string;
}

export interface Tab {
  page: Page;
  /** Console errors, uncaught errors and requests to other origins. The test fails if any is left here at its end. */
  faults: string[];
}

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A browser of its own that has been nowhere yet. */
export async function newTab({ size = "desktop", path: _, ...options }: PageOptions = {}): Promise<Tab> {
  browser ??= launchChromium();
  const context = await (await browser).newContext({ ...SIZES[size], reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const faults: string[] = [];
  context.on("console", (message) => void (message.type() === "error" && faults.push(message.text())));
  context.on("weberror", (error) => void faults.push(String(error.error().stack)));
  context.on("request", (request) => {
    const isOwn = request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
    if (!isOwn && /^https?:/.test(request.url())) faults.push(`Fetched from elsewhere: ${request.url()}`);
  });
  onTestFinished(async () => {
    const seen = [...faults];
    await context.close();
    expect(seen, "the browser's errors").toEqual([]);
  });
  return { page, faults };
}

/** Starts `hearth web` unless it runs, and signs a new browser in. */
export async function openPage(h: Harness, options: PageOptions = {}): Promise<Tab & { web: Web }> {
  const [web, tab] = await Promise.all([startWeb(h), newTab(options)]);
  await tab.page.goto(web.url);
  // Polled from here, since the content policy forbids the `eval` that `waitForFunction` needs.
  await expect.poll(() => tab.page.evaluate(() => localStorage.getItem("hearth.credential"))).not.toBeNull();
  if (options.path) await tab.page.goto(web.origin + options.path);
  return { ...tab, web };
}

/** Fails on any violation that axe-core finds in the page as it is now. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(`if (!window.axe) { ${axe.source} }`);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
  const found = violations.flatMap(({ id, nodes }) => nodes.map((n) => `${id}: ${n.html}\n${n.failureSummary}`));
  expect(found, "accessibility violations").toEqual([]);
}
