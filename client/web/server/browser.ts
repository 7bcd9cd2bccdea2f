import { spawn } from "node:child_process";
import type { Env } from "../../../protocol/environment.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;

/** The program that opens a file in the user's browser. Nothing where there is no screen to show it on. */
export function openerOf(env: Env): string | undefined {
  if (env.BROWSER) return env.BROWSER === "none" ? undefined : env.BROWSER;
  if (env.SSH_CONNECTION) return undefined;
  if (process.platform === "darwin") return "open";
  if (process.platform === "win32") return "explorer.exe";
  return env.DISPLAY || env.WAYLAND_DISPLAY ? "xdg-open" : undefined;
}

/** The browser outlives this process, and inherits none of its keys. */
export function openFile(opener: string, file: string, env: Env, onFailure: () => void): void {
  const harmless = Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET_NAME.test(name)));
  spawn(opener, [file], { env: harmless, stdio: "ignore", detached: true })
    .on("error", onFailure)
    // Explorer exits with 1 when all went well.
    .on("exit", (code) => code && process.platform !== "win32" && onFailure())
    .unref();
}
