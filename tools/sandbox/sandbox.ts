import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import type { Env } from "../../protocol/environment.ts";
import { contains, realPathOf } from "../folder.ts";
import { searchPath } from "../system-shell.ts";
import { ToolError } from "../tool.ts";

/** What a confined program may do. All paths are absolute. */
export interface Sandbox {
  /** The working folder, by its real path. */
  root: string;
  isRootReadOnly?: boolean;
  /** The folders whose project files apply: `root`, and its parents up to the repository's. */
  projectFolders: string[];
  /** Other paths that stay read-only, if they lie in a writable folder. */
  guarded?: string[];
  /** Writable besides `root`. */
  folders: string[];
  /** Neither readable nor writable. */
  hidden: string[];
  /** Folders that can be read although they lie in a hidden one. */
  readable?: string[];
  network: boolean;
}

export interface Program {
  program: string;
  args: string[];
  cwd: string;
  env: Env;
}

export interface Confined extends Program {
  /** To be called once all of the program's processes have ended, or if the program is never started. */
  release(): void;
}

export function unavailable(why: string, mend: string): ToolError {
  return new ToolError(`Not run: the sandbox is on, but ${why}. ${mend}, or switch the setting sandbox off.`);
}

const ADVICE = {
  model: "If that is the cause, tell the user, and do not work around it.",
  user: "The setting sandboxFolders adds folders, and the setting sandbox switches it off.",
};

/** Follows a command that has failed. */
export function sandboxNote({ network }: Sandbox, reader: keyof typeof ADVICE = "model"): string {
  return (
    "[It ran in the sandbox, which may be why. Only the working folder and $TMPDIR (emptied after each command) are " +
    "writable, without git's config and hooks and Hearth's files" +
    `${network ? "" : "; there is no network, not even to other commands and jobs"}. ` +
    `${ADVICE[reader]}]`
  );
}

/** For a program that Hearth runs unconfined, which must not be one that a confined command wrote. */
export function withSafePath(env: Env, { root, folders }: Sandbox): Env {
  const isSafe = (entry: string): boolean =>
    existsSync(entry) &&
    [root, ...folders].every((folder) => !contains(folder, entry) && !contains(realPathOf(folder), realPathOf(entry)));
  return { ...env, PATH: searchPath(env).filter(isSafe).join(delimiter) || "/dev/null" };
}
