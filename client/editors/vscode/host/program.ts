// The `hearth` command, which starts the daemon. The extension holds no daemon of its own.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { execa } from "execa";
import type { Env } from "../../../../protocol/environment.ts";
import { HearthError } from "../../../../protocol/errors.ts";

const START_MS = 70_000;
/** An editor that was started from a dock may lack these on its PATH. */
const USUAL_FOLDERS = [join(homedir(), ".local", "bin"), "/usr/local/bin", "/opt/homebrew/bin"];
const ENDINGS = process.platform === "win32" ? [".exe", ".cmd", ""] : [""];

/** The editor's environment, less what it sets for its own processes and would mislead the agent's commands. */
export function userEnv(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(VSCODE_|ELECTRON_RUN_AS_NODE$)/.test(name)));
}

/** `chosen` is the setting: a path, a name or nothing. A relative folder is never searched, since a project could fill it. */
export function findProgram(chosen: string, env: Env): string {
  const name = chosen.trim().replace(/^~(?=[\\/])/, homedir()) || "hearth";
  const folders = [...(env.PATH ?? env.Path ?? "").split(delimiter), ...USUAL_FOLDERS].filter(isAbsolute);
  const places = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  const found = places.flatMap((place) => ENDINGS.map((ending) => place + ending)).find(isProgram);
  if (found) return found;
  throw new HearthError(
    "NotFound",
    chosen.trim()
      ? `The setting hearth.path is ${chosen}, and no program is there.`
      : "The hearth command is not on the editor's PATH.",
  );
}

export async function startDaemon(program: string, env: Env): Promise<void> {
  const options = { env, extendEnv: false, cwd: homedir(), stdin: "ignore", timeout: START_MS, reject: false } as const;
  const { failed, stderr, shortMessage } = await execa(program, ["daemon", "start"], options);
  if (failed) throw new HearthError("Unreachable", stderr?.trim() || shortMessage || `${program} failed.`);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
