// The packed extension, installed in a real code-server on loopback, with Chromium as its window.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { CLI_COMMAND, type Harness, ROOT, until } from "../support/index.ts";
import { freePort, programPath } from "./servers.ts";

const PATIENCE_MS = 100_000;
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.startupPrompt": "never",
  "terminal.integrated.gpuAcceleration": "off",
};

export interface WindowOptions {
  /** The query that names what to open. */
  opens?: string;
  /** Without this, Workspace Trust is switched off. */
  isRestricted?: boolean;
  theme?: string;
}

/** Puts `hearth` where the installer does. */
export function installHearth(h: Harness): void {
  const path = join(h.userHome, ".local", "bin", "hearth");
  h.write({ [path]: `#!/bin/sh\nexec ${CLI_COMMAND.map((word) => `'${word}'`).join(" ")} "$@"\n` });
  chmodSync(path, 0o755);
}

export async function openWindow(h: Harness, options: WindowOptions = {}): Promise<Window> {
  const printed = execFileSync(process.execPath, [join(ROOT, "scripts", "vsix.mjs"), h.scratch], { encoding: "utf8" });
  const program = programPath("code-server");
  const data = join(h.scratch, "editor");
  const folders = ["--user-data-dir", data, "--extensions-dir", join(data, "extensions")];
  const PATH = [dirname(program), "/usr/bin", "/bin"].join(delimiter);
  // With no gallery, the editor asks nothing of the network.
  const env = { PATH, EXTENSIONS_GALLERY: "{}" };
  h.write({
    [join(data, "User", "settings.json")]: JSON.stringify({ ...SETTINGS, "workbench.colorTheme": options.theme }),
  });
  const vsix = printed.trim().split("\n").at(-1) ?? "";
  const installed = await h.spawn(program, [...folders, "--install-extension", vsix], { env }).finished;
  if (installed.code !== 0) throw new Error(`The extension was not installed:\n${installed.stdout}${installed.stderr}`);

  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--auth", "none", "--bind-addr", address, "--disable-telemetry", "--disable-update-check"];
  if (!options.isRestricted) flags.push("--disable-workspace-trust");
  const server = h.spawn(program, [...folders, ...flags], { env });
  const browser = await launchChromium();
  // The script that starts code-server passes no signal on, and an extension host would start the daemon again.
  onTestFinished(async () => {
    const pids = familyOf(server.child.pid ?? 0);
    await browser.close();
    for (const pid of pids) kill(pid);
  }, PATIENCE_MS);
  await until(async () => (await fetch(`http://${address}/healthz`)).ok, PATIENCE_MS);
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto(`http://${address}/?${options.opens ?? `folder=${h.project}`}`);
  const window = new Window(page);
  await window.status.waitFor({ timeout: 2 * PATIENCE_MS });
  return window;
}

export class Window {
  readonly panel: FrameLocator;
  readonly status: Locator;

  constructor(readonly page: Page) {
    this.panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    this.status = page.locator('[id="hearth.hearth.hearth.status"]');
  }

  /** Runs a command of the palette. */
  run(command: string): Promise<void> {
    return this.pick(`>${command}`, command);
  }

  async openFile(name: string): Promise<void> {
    await this.pick(name, name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${encodeURI(name)}"]`).waitFor();
  }

  tab(name: string | RegExp): Locator {
    return this.page.locator(".tabs-container .tab").filter({ hasText: name });
  }

  /** Presses a button in the title bar of the editor. */
  press(name: string): Promise<void> {
    return this.page
      .locator(".editor-actions")
      .getByRole("button", { name: new RegExp(`^${name}( \\(|$)`) })
      .click();
  }

  /** Waits until one side of the diff editor shows a text. */
  diffShows(side: "original" | "modified", text: string): Promise<void> {
    return this.page
      .locator(`.editor.${side} .view-line`)
      .filter({ hasText: text })
      .first()
      .waitFor({ state: "attached" });
  }

  async say(text: string): Promise<void> {
    await this.panel.locator("textarea").fill(text);
    await this.panel.locator("textarea").press("Enter");
  }

  /** The picker closes if anything else takes the focus, as a terminal that ends does, and is then opened again. */
  private async pick(typed: string, row: string): Promise<void> {
    const { page } = this;
    const timeout = PATIENCE_MS / 6;
    await until(async () => {
      if (await page.locator(".quick-input-widget").isHidden()) await page.locator(".command-center-center").click();
      await page.locator(".quick-input-box input").fill(typed, { timeout });
      await page.locator(".quick-input-list .monaco-list-row").filter({ hasText: row }).first().click({ timeout });
      return true;
    }, PATIENCE_MS);
  }
}

/** A process and all that it started. */
export function familyOf(root: number): number[] {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" });
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const family = root > 0 ? [root] : [];
  for (const parent of family) for (const [pid, ppid] of rows) if (pid && ppid === parent) family.push(pid);
  return family;
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
