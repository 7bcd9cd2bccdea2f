import { spawn } from "node:child_process";
import type { Env } from "../../protocol/environment.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
/** Explorer would misread an address that has a query. */
const WINDOWS_OPENER = "rundll32";

/** The program that opens a file or an address in the user's browser. Nothing where there is no screen to show it on. */
export function openerOf(env: Env): string | undefined {
  if (env.BROWSER) return env.BROWSER === "none" ? undefined : env.BROWSER;
  if (env.SSH_CONNECTION) return undefined;
  if (process.platform === "darwin") return "open";
  if (process.platform === "win32") return WINDOWS_OPENER;
  return env.DISPLAY || env.WAYLAND_DISPLAY ? "xdg-open" : undefined;
}

/** The browser outlives this process, and inherits none of its keys. */
export function openInBrowser(opener: string, target: string, env: Env, onFailure: () => void): void {
  const harmless = Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET_NAME.test(name)));
  spawn(opener, opener === WINDOWS_OPENER ? ["url.dll,FileProtocolHandler", target] : [target], {
    env: harmless,
    stdio: "ignore",
    detached: true,
  })
    .on("error", onFailure)
    .on("exit", (code) => code && onFailure())
    .unref();
}
