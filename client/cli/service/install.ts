import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { underLaunchd } from "./launchd.ts";
import { type Installation, serviceOf } from "./service.ts";
import { underSystemd } from "./systemd.ts";

/** `hearth` is the command that starts this program. */
export function installationOn(platform: NodeJS.Platform, hearth: string[], env: Env): Installation {
  if (platform === "win32")
    throw new Error("Hearth has no service for Windows. Have Task Scheduler run `hearth daemon start` at logon.");
  return (platform === "darwin" ? underLaunchd : underSystemd)(serviceOf(hearth, env), env);
}

/** Returns what to tell the user. A first install that fails leaves no file. */
export function install({ path, text, advice, requireManager, enable }: Installation): string {
  requireManager();
  const isNew = !existsSync(path);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o644 });
  try {
    enable();
  } catch (error) {
    if (isNew) rmSync(path);
    throw error;
  }
  return `Installed ${path}\nGoals and watches now go on after a reboot, with the key that \`hearth login\` saved.\n${advice}`;
}

export function remove({ path, requireManager, disable, forget }: Installation): string {
  if (!existsSync(path)) return `No service is installed at ${path}`;
  requireManager();
  disable();
  rmSync(path);
  forget?.();
  return `Removed ${path}\nIf it ran the daemon, that has stopped. \`hearth daemon start\` lets goals and watches go on.`;
}
