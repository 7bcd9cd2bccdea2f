// The files by which a check can be made to pass without the work being done: the tests, and the check's own scripts.
import { hash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import type { ChangedFile } from "../../protocol/content/goal.ts";
import { listFiles } from "../../tools/search/list-files.ts";
import type { ToolHost } from "../../tools/tool.ts";
import { changeOf } from "../undo/plan.ts";

const TEST_FOLDER = /(^|\/)(tests?|specs?|t|__tests__|__snapshots__|testdata|e2e)\//i;
const TEST_NAME = /(^|[/._-])(tests?|specs?)[._-][^/]*$|[a-z\d](Tests?|Spec)\.\w+$/;
const RUNNER_CONFIG =
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.mocharc\.\w+|\.rspec|phpunit\.xml[.\w]*|(jest|vitest|ava|karma|playwright)\.conf\w*\.\w+)$/;
/** The files that tell these programs what to run. */
const READ_BY: [program: RegExp, files: string[]][] = [
  [/^make$/, ["Makefile", "makefile", "GNUmakefile"]],
  [/^just$/, ["justfile", "Justfile"]],
  [/^rake$/, ["Rakefile"]],
  [/^(pytest|tox|mypy|ruff)$/, ["pyproject.toml", "setup.cfg"]],
  [/^tsc$/, ["tsconfig.json"]],
  [/^(mvn|mvnw)$/, ["pom.xml"]],
  [/^(gradle|gradlew)$/, ["build.gradle", "build.gradle.kts"]],
];
const PACKAGE_RUNNER = /^(npm|npx|pnpm|yarn|bun)$/;
const MOST_TESTS = 50_000;
const LARGEST_HASHED = 1024 * 1024;

/** A version for each path. A script that is not there has none. */
export interface Baseline {
  tests: Record<string, string | null>;
  scripts: Record<string, string | null>;
}

export interface Touched {
  tests: ChangedFile[];
  scripts: ChangedFile[];
}

export async function takeBaseline(command: string, host: ToolHost): Promise<Baseline> {
  const { root } = host.folder;
  const paths = await guardedPaths(host);
  const named = [...(await namedBy(command, root)), ...paths.filter((path) => RUNNER_CONFIG.test(path))];
  const scripts = named.filter((path) => host.folder.admits(join(root, path)));
  const tests = paths.filter((path) => !scripts.includes(path)).slice(0, MOST_TESTS);
  return { tests: await versionsOf(tests, root), scripts: await versionsOf(scripts, root) };
}

export async function touchedSince(baseline: Baseline, host: ToolHost): Promise<Touched> {
  // A new conftest.py can skip every test.
  const configs = (await guardedPaths(host)).filter((path) => RUNNER_CONFIG.test(path));
  const scripts = { ...Object.fromEntries(configs.map((path) => [path, null])), ...baseline.scripts };
  const compare = async (then: Baseline["tests"]): Promise<ChangedFile[]> => {
    const now = await versionsOf(Object.keys(then), host.folder.root);
    return Object.keys(then)
      .filter((path) => now[path] !== then[path])
      .map((path) => ({ path, change: changeOf(then[path], now[path]) }));
  };
  return { tests: await compare(baseline.tests), scripts: await compare(scripts) };
}

async function guardedPaths(host: ToolHost): Promise<string[]> {
  const isGuarded = (path: string) => [TEST_FOLDER, TEST_NAME, RUNNER_CONFIG].some((kind) => kind.test(path));
  const { paths } = await listFiles(host.folder.locate("."), host, isGuarded);
  return paths.map((path) => path.replaceAll("\\", "/")).sort();
}

/** The files that a command names, by itself or through the scripts of package.json. */
async function namedBy(command: string, root: string): Promise<string[]> {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\d_@.:/+-]+/gu) ?? [];
  const words = new Set(wordsOf(command));
  const named: string[] = [];
  if ([...words].some((word) => PACKAGE_RUNNER.test(word))) {
    named.push("package.json");
    const scripts = new Map(Object.entries(await packageScripts(root)));
    // A set's iterator also visits what is added meanwhile, so scripts that run other scripts are followed.
    for (const word of words) for (const inner of wordsOf(String(scripts.get(word) ?? ""))) words.add(inner);
  }
  for (const word of words) {
    named.push(...READ_BY.flatMap(([program, files]) => (program.test(posix.basename(word)) ? files : [])));
    const path = posix.relative(root, posix.resolve(root, word));
    if ((await stat(join(root, path)).catch(() => undefined))?.isFile() && isScript(path)) named.push(path);
  }
  return [...new Set(named)];
}

/** A check such as `grep -q done notes.txt` names the very file that is meant to change. */
function isScript(path: string): boolean {
  return /\.([cm]?[jt]s|sh|bash|py|rb|pl|php|ps1|mk)$/.test(path) || !posix.basename(path).includes(".");
}

async function packageScripts(root: string): Promise<object> {
  try {
    return Object(JSON.parse(new TextDecoder().decode(await readFile(join(root, "package.json")))).scripts);
  } catch {
    return {};
  }
}

async function versionsOf(paths: string[], root: string): Promise<Baseline["tests"]> {
  const versions: [string, string | null][] = [];
  for (const path of paths) versions.push([path, await versionOf(root, path).catch(() => null)]);
  return Object.fromEntries(versions);
}

async function versionOf(root: string, path: string): Promise<string> {
  const found = await stat(join(root, path));
  if (!found.isFile() || found.size > LARGEST_HASHED) return `${found.size} ${found.mtimeMs}`;
  // A new dependency changes package.json and not the check.
  const content =
    path === "package.json" ? JSON.stringify(await packageScripts(root)) : await readFile(join(root, path));
  return hash("sha1", content, "base64url").slice(0, 12);
}
