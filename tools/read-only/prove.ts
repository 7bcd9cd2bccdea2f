import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Env } from "../../protocol/environment.ts";
import { contains, type Folder, realPathOf } from "../folder.ts";
import type { GitHost } from "../git/repository/access.ts";
import { Checkout } from "../git/repository/checkout.ts";
import { INHERITED } from "../git/repository/read-git.ts";
import { isParsable } from "../shell/command-rules.ts";
import { parse } from "../syntax/parser.ts";
import { WILDCARD } from "../syntax/wildcard.ts";
import { searchPath } from "../system-shell.ts";
import type { ProvedRun } from "../tool.ts";
import { disarmedGit, gitOnlyReads, ownsItsHistory } from "./git-readers.ts";
import { areFree, freePath } from "./paths.ts";
import { READERS } from "./readers.ts";
import { expand } from "./wildcards.ts";

const MOST_COMMANDS = 20;
const MOST_FOLDERS = 8;
const PROOF_MS = 10_000;
/** These read nothing, and only join the commands that do. */
const GLUE = new Set(["cd", "echo", "true"]);
/** All other variables are left out, since some give a program options, and some give the shell functions. */
const LOCALE = /^(LANG|LANGUAGE|LC_\w+|TZ)$/;
/** With one of these, the user means another repository than the one that would be judged. */
const MOVES_GIT = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|NAMESPACE)$/;

/** How to run a command so that it only reads unrestricted files of the project. Nothing, unless that is certain. */
export async function proveReadOnly(command: string, host: GitHost): Promise<ProvedRun | undefined> {
  if (process.platform === "win32") return undefined;
  const signal = AbortSignal.any([host.signal, AbortSignal.timeout(PROOF_MS)]);
  // What cannot be looked at is not proved, so the user is asked.
  return prove(command, { ...host, signal }).catch(() => undefined);
}

async function prove(command: string, host: GitHost): Promise<ProvedRun | undefined> {
  const { folder } = host;
  const commands = isParsable(command, host.env) && (await parse("commandPatterns", command));
  if (!commands || commands.length > MOST_COMMANDS) return undefined;
  const programs = commands.map(([program = ""]) => program).filter((program) => !GLUE.has(program));
  if (programs.length === 0 || !programs.every((program) => program === "git" || READERS.has(program)))
    return undefined;
  const folders = foldersReached(commands, host);
  const env = folders && plainEnv(["bash", ...programs], folders, host);
  if (!folders || !env) return undefined;

  for (const [program = "", ...args] of commands) {
    if (!READERS.has(program)) {
      if (args.some((word) => word.includes(WILDCARD))) return undefined;
    } else for (const from of folders) if (!(await readsFreely(program, args, from, folder))) return undefined;
  }
  if (!programs.includes("git")) return { script: command, env };

  if (Object.keys(host.env).some((name) => MOVES_GIT.test(name))) return undefined;
  const gitCommands = commands.filter(([program]) => program === "git");
  const main = new Checkout({ ...host, env: { ...host.env, PATH: env.PATH ?? "" } }, folder.root);
  if (!(await ownsItsHistory(main))) return undefined;
  for (const checkout of folders.map((from) => (from === folder.root ? main : new Checkout(main.host, from)))) {
    if (checkout.root !== main.root) return undefined;
    for (const [, ...args] of gitCommands) if (!(await gitOnlyReads(args, checkout))) return undefined;
  }
  return { script: `${await disarmedGit(main, gitCommands)}; ${command}`, env };
}

async function readsFreely(program: string, args: string[], from: string, folder: Folder): Promise<boolean> {
  const words: string[] = [];
  const matched = new Set<string>();
  for (const word of args) {
    const paths = word.includes(WILDCARD) ? expand(word, from, folder) : [];
    if (!paths) return false;
    for (const path of paths) matched.add(path);
    words.push(...(paths.length > 0 ? paths : [word.replaceAll(WILDCARD, "*")]));
  }
  const reads = READERS.get(program)?.(words);
  // The shell's order of the matches depends on the locale, so none may be a pattern, a script or an option's value.
  const timesIn = (list: string[]): number => list.filter((word) => matched.has(word)).length;
  return reads !== undefined && timesIn(reads.paths) === timesIn(words) && areFree(reads, from, folder);
}

/** Any `cd` may fail or run in a subshell, so every command is judged from each folder that the shell could be in. */
function foldersReached(commands: string[][], { folder }: GitHost): string[] | undefined {
  const folders = new Set([folder.root]);
  for (const [program, target = "", ...more] of commands) {
    if (program !== "cd") continue;
    if (more.length > 0 || /^$|^-|(^|\/)\.\.(\/|$)/.test(target)) return undefined;
    for (const from of [...folders]) {
      const reached = freePath(target, from, folder);
      // Past a symlink, the files would go by names that the rules were not asked about.
      if (reached !== resolve(from, target) || folders.add(reached).size > MOST_FOLDERS) return undefined;
    }
  }
  return [...folders];
}

/** Nothing if the project could supply one of the programs. */
function plainEnv(programs: string[], folders: string[], { env, folder }: GitHost): Env | undefined {
  let project = folder.root;
  while (!existsSync(join(project, ".git")) && project !== dirname(project)) project = dirname(project);
  if (!existsSync(join(project, ".git"))) project = folder.root;
  const isProjects = (path: string): boolean => contains(project, path) || contains(project, realPathOf(path));

  const entries = (env.PATH ?? "").split(delimiter).flatMap((entry) => folders.map((from) => resolve(from, entry)));
  for (const program of programs) {
    // Every match counts, since the shell passes over one that it cannot execute.
    const matches = entries.map((entry) => join(entry, program)).filter((path) => existsSync(path));
    if (matches.some(isProjects)) return undefined;
  }
  const path = searchPath(env).filter((entry) => existsSync(entry) && !isProjects(entry));
  if (path.length === 0) return undefined;
  const kept = Object.entries(env).filter(([name]) => INHERITED.test(name) || LOCALE.test(name));
  return { ...Object.fromEntries(kept), PATH: path.join(delimiter) };
}
