import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isPresent } from "./placeholders.ts";

/** These can supply a rule, a hook or a server. The files in a folder are named too, since each may be a link to elsewhere. */
export const PROJECT_FILES = [
  ...[".hearth.json", ".hearth", ".agents", ".mcp.json", ".claude", ".claude.json", ".codex"],
  ...[".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml"],
];
/** `commondir` would send git to another folder for the rest. */
const GIT_FILES = ["config", "config.worktree", "commondir", "hooks"];
const LARGEST_CONFIG = 1_000_000;

/** The paths, present or not, through which a command could have something run outside the sandbox later. */
export function guardedIn(folder: string): string[] {
  const dotGit = join(folder, ".git");
  const repository = repositoryOf(folder);
  return [
    ...PROJECT_FILES.map((name) => join(folder, name)),
    ...(repository === dotGit ? [] : [dotGit]),
    ...(repository ? guardedInGit(repository, folder) : []),
  ];
}

/** Git's own folder. For a worktree it is that of the main checkout. */
export function repositoryOf(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  if (!isPresent(dotGit)) return undefined;
  if (statSync(dotGit).isDirectory()) return dotGit;
  const named = /^gitdir: (.+)/.exec(textOf(dotGit))?.[1];
  return named && resolve(folder, named, textOf(resolve(folder, named, "commondir")).trim());
}

function guardedInGit(repository: string, checkout: string): string[] {
  const config = textOf(join(repository, "config"));
  const [worktree] = valuesOf("worktree", config).map((path) => resolve(repository, path));
  const worktrees = foldersIn(join(repository, "worktrees"));
  const links = [worktree && join(worktree, ".git"), ...worktrees.map((each) => textOf(join(each, "gitdir")).trim())];
  return [
    ...GIT_FILES.map((name) => join(repository, name)),
    ...valuesOf("hooksPath", config).map((path) => resolve(worktree ?? checkout, path)),
    ...valuesOf("path", config).map((path) => resolve(repository, path)),
    ...worktrees.flatMap((each) => [join(each, "commondir"), join(each, "config.worktree")]),
    ...links.flatMap((link) => (link && existsSync(link) ? [resolve(link)] : [])),
    ...submodulesIn(join(repository, "modules")).flatMap((each) => guardedInGit(each, checkout)),
  ];
}

/** A submodule's name may have slashes. */
function submodulesIn(folder: string): string[] {
  return foldersIn(folder).flatMap((each) => (existsSync(join(each, "config")) ? [each] : submodulesIn(each)));
}

function foldersIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}

/** Paths in the user's home (`~`) are left out. */
function valuesOf(key: string, config: string): string[] {
  const lines = config.matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"~\\s][^"\\r\\n]*)`, "gim"));
  return [...lines].map(([, value = ""]) => value.trim());
}

/** A command may have put a pipe there, which would block the reader. */
function textOf(path: string): string {
  const stat = existsSync(path) ? statSync(path) : undefined;
  return stat?.isFile() && stat.size <= LARGEST_CONFIG ? readFileSync(path, "utf8") : "";
}
