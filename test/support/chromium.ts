import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const executablePath =
  process.env.HEARTH_TEST_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);

/** For `test.skipIf(!hasChromium)`. */
export const hasChromium = executablePath !== undefined;

/** The browser can resolve no name but loopback's, so nothing that it does leaves the machine. */
export function launchChromium(): Promise<Browser> {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--no-proxy-server"];
  return chromium.launch({ executablePath, args });
}
