import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Env } from "../protocol/environment.ts";
import { singleQuoted } from "../protocol/text.ts";

export interface Shell {
  name: "bash" | "sh" | "Git Bash" | "PowerShell";
  program: string;
  /** The command follows these. */
  args: string[];
}

const POWERSHELL_ARGS = ["-NoProfile", "-NonInteractive", "-Command"];

/** The shell that runs commands: not the user's login shell, since models write bash. */
export function findShell(env: Env): Shell {
  if (process.platform === "win32") return findWindowsShell(env);
  const bash = findIn([...searchPath(env), "/bin"], "bash");
  return bash ? { name: "bash", program: bash, args: ["-c"] } : { name: "sh", program: "/bin/sh", args: ["-c"] };
}

export function shellName(env: Env): string {
  return findShell(env).name;
}

/** Text as one word of a POSIX shell. */
export function quote(word: string): string {
  return /^[\w./:@%+-]+$/.test(word) ? word : singleQuoted(word);
}

/** The `bash` on a Windows PATH is usually WSL's, so Git's is found from where git is. */
function findWindowsShell(env: Env): Shell {
  const folders = searchPath(env);
  const besideGit = folders.filter((folder) => existsSync(join(folder, "git.exe"))).map((git) => join(git, "../bin"));
  const bash = findIn(besideGit, "bash.exe");
  if (bash) return { name: "Git Bash", program: bash, args: ["-c"] };
  return { name: "PowerShell", program: findIn(folders, "pwsh.exe") ?? "powershell.exe", args: POWERSHELL_ARGS };
}

/** Relative entries are left out: they would let a repository supply the shell. */
export function searchPath(env: Env): string[] {
  return (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

function findIn(folders: string[], program: string): string | undefined {
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
}

/** The client's environment, changed so that nothing waits for a person. */
export function commandEnv(env: Env, root: string): Env {
  // With CDPATH, a `cd` that was judged to stay in the folder could leave it.
  const { CDPATH: _cdPath, FORCE_COLOR: _forceColor, ...kept } = env;
  return {
    ...kept,
    HEARTH: "1",
    HEARTH_FOLDER: root,
    NO_COLOR: "1",
    CI: env.CI ?? "1",
    // An editor that fails, so that nothing is accepted unread. Git's keeps a prepared message and refuses an empty one.
    EDITOR: "false",
    VISUAL: "false",
    GIT_EDITOR: "true",
    GIT_SEQUENCE_EDITOR: "true",
    GIT_TERMINAL_PROMPT: "0",
    PAGER: "cat",
    GIT_PAGER: "cat",
  };
}
