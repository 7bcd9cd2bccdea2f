import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import type { Env } from "../../../protocol/environment.ts";
import { isSettled, stampOf } from "../../stamp.ts";
import { INHERITED } from "./read-git.ts";

const FILTER = /^filter\.(.*)\.[^.]*$/s;
/** Such a key brings in a file that may not be there yet, or only on some branch. */
const INCLUDE = /^include(if)?\./;
/** With either of these, git may turn to another repository's config because of a file that is not watched. */
const DETOURS = ["HEAD", ".git/commondir"];

const known = new LRUCache<string, { names: string[]; files: string[]; stamps: string }>({ max: 64 });

/**
 * The filters that git's config defines for a checkout. `ask` starts git, which is spared while no file that git would
 * read has changed. Where those files are not certain, as in a worktree or with an include, git is asked each time.
 */
export async function filterNames(root: string, env: Env, ask: (args: string[]) => Promise<Buffer>): Promise<string[]> {
  const key = JSON.stringify([root, Object.entries(env).filter(([name]) => INHERITED.test(name))]);
  const last = known.get(key);
  if (last && last.stamps === stampsOf(last.files, Date.now())) return last.names;
  known.delete(key);

  const askedAt = Date.now();
  const fields = (await ask(["config", "-z", "--show-origin", "--name-only", "--list"])).toString().split("\0");
  const [origins = [], keys = []] = [0, 1].map((side) => fields.filter((_, index) => index % 2 === side));
  const names = [...new Set(keys.flatMap((each) => FILTER.exec(each)?.[1] ?? []))];
  const read = origins.flatMap((origin) => (origin.startsWith("file:") ? resolve(root, origin.slice(5)) : []));
  const files = [...new Set([...read, ...usualFiles(root, env)])];
  const stamps = stampsOf(files, askedAt);
  const isPlain =
    read.includes(join(root, ".git", "config")) &&
    !keys.some((each) => INCLUDE.test(each)) &&
    !DETOURS.some((path) => existsSync(join(root, path)));
  if (stamps && isPlain) known.set(key, { names, files, stamps });
  return names;
}

/** Git names no file that is empty or missing. */
function usualFiles(root: string, env: Env): string[] {
  const { HOME: home = env.USERPROFILE ?? "", XDG_CONFIG_HOME: configs = join(home, ".config") } = env;
  return [
    ".git/config",
    ".git/config.worktree",
    ...DETOURS,
    env.GIT_CONFIG_GLOBAL ?? join(home, ".gitconfig"),
    join(configs, "git", "config"),
    env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig",
  ].map((path) => resolve(root, path));
}

/** Nothing if a file cannot be seen, or changed so near to `at` that another change might not show. */
function stampsOf(files: string[], at: number): string | undefined {
  try {
    const all = files.map((path) => statSync(path, { throwIfNoEntry: false }));
    return all.every((stats) => isSettled(stats, at)) ? all.map(stampOf).join() : undefined;
  } catch {
    return undefined;
  }
}
