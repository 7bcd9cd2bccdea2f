import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { oneLine } from "../../../protocol/text.ts";
import type { CommandHost } from "../../programs/host.ts";
import { withSafePath } from "../../sandbox/sandbox.ts";
import { searchPath } from "../../system-shell.ts";
import { ToolError } from "../../tool.ts";
import { safeDirectories } from "./safe-directories.ts";

const TIMEOUT_MS = 30_000;
const MOST_OUTPUT = 64 * 2 ** 20;

export const INHERITED = /^(PATH|HOME|USERPROFILE|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/i;
// A partial clone would fetch a missing object, with a program that its config names.
export const VARIABLES = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
const OPTIONS = [
  "core.fsmonitor=",
  `core.hooksPath=${devNull}`,
  // Otherwise `git diff` rewrites the index, whatever GIT_OPTIONAL_LOCKS says.
  "diff.autoRefreshIndex=false",
  "log.showSignature=false",
].flatMap((setting) => ["-c", setting]);

/** For every diff. Looking into a submodule would start another git, under the submodule's own config. */
export const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty"];

export interface GitSite {
  cwd: string;
  env: Env;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** For git, besides the few that it inherits from `env`. */
  variables?: Env;
}

/** Git ran, and ended with this exit code. */
export class GitFailure extends ToolError {
  constructor(
    readonly exitCode: number,
    stderr: string,
  ) {
    super(`git: ${oneLine(stderr, 600) || `exit code ${exitCode}`}`);
  }
}

export function siteOf({ env, sandbox, signal }: CommandHost, cwd: string): GitSite {
  return { cwd, signal, env: sandbox ? withSafePath(env, sandbox) : env };
}

/**
 * Asks git a question, outside the sandbox, with no lock, hook, monitor, pager or fetch. A question that compares
 * working files would still run filters: ask those through a `Checkout`.
 */
export function readGit(site: GitSite, args: string[], input = ""): Promise<Buffer> {
  const { cwd, env, signal, variables, timeoutMs: timeout = TIMEOUT_MS } = site;
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name)));
  const options = { signal, timeout, maxBuffer: MOST_OUTPUT, windowsHide: true, encoding: "buffer" as const };
  return new Promise((resolve, reject) => {
    if (args.some((arg) => arg.includes("\0"))) throw new ToolError("A name cannot hold a NUL character.");
    const child = execFile(
      findGit(env),
      ["-C", cwd, ...disarmingOptions(env), ...args],
      { ...options, env: { ...inherited, ...variables, ...VARIABLES } },
      (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (signal?.aborted) reject(new ToolError("Cancelled."));
        else if (typeof error.code === "number") reject(new GitFailure(error.code, stderr.toString()));
        else if (error instanceof RangeError) reject(new ToolError("git's answer is over 64 MiB. Name a path."));
        else reject(error.killed ? new ToolError(`git gave no answer within ${timeout / 1000} s.`) : error);
      },
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** What goes before the subcommand of every question. */
export function disarmingOptions(env: Env): string[] {
  return ["--no-pager", ...OPTIONS, ...safeDirectories(env).flatMap((path) => ["-c", `safe.directory=${path}`])];
}

export function findGit(env: Env): string {
  const name = process.platform === "win32" ? "git.exe" : "git";
  const folder = searchPath(env).find((each) => existsSync(join(each, name)));
  if (!folder) throw new ToolError("git is not on the PATH. Install it, or add its folder.");
  return join(folder, name);
}
