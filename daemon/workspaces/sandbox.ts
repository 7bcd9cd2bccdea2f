import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import type { Env } from "../../protocol/environment.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { addressOf } from "../../protocol/wire/address.ts";
import type { Sandbox } from "../../tools/sandbox/sandbox.ts";
import { projectFolders } from "../config/files/project.ts";
import { homesOf } from "../config/other-tools/homes.ts";

/** The sandbox that the settings describe for a working folder, whether or not it is switched on. */
export function sandboxFor(
  root: string,
  settings: Settings,
  env: Env,
  daemon: { home: string; socket: string },
  added: readonly string[] = [],
): Sandbox {
  const absolute = (paths: string[]): string[] =>
    paths
      .map((path) => path.replace(/^~(?=$|\/)/, () => env.HOME ?? homedir()))
      .filter((path) => isAbsolute(path))
      .map((path) => resolve(path));
  // The usual daemon is a way out too, when this one has another home.
  const usual = addressOf({ HOME: env.HOME });
  const denied = settings.denyPaths.flatMap(alternatives).map((pattern) => pattern.replace(/\/\*\*$/, ""));
  return {
    root,
    projectFolders: [...new Set([root, ...added].flatMap(projectFolders))],
    guarded: Object.values(homesOf(env)),
    folders: [...absolute(settings.sandboxFolders), ...added],
    hidden: [daemon.home, daemon.socket, usual.home, ...absolute(denied)],
    network: settings.sandboxNetwork,
  };
}

/** `~/.{ssh,gnupg}` is two paths. */
function alternatives(pattern: string): string[] {
  const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/.exec(pattern) ?? [];
  return choices?.split(",").flatMap((choice) => alternatives(`${before}${choice}${after}`)) ?? [pattern];
}
