import { execFile } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Env } from "../../protocol/environment.ts";
import { messageOf, systemCode } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/text.ts";
import { contains, realPathOf } from "../folder.ts";
import { searchPath } from "../system-shell.ts";
import { repositoryOf } from "./guarded.ts";
import { isBelow, type Layout, layoutOf } from "./layout.ts";
import { holdPlace, isPlaceholder } from "./placeholders.ts";
import { type Confined, type Program, type Sandbox, unavailable, withSafePath } from "./sandbox.ts";

const ISOLATION = "--unshare-all --cap-drop ALL --as-pid-1 --ro-bind / / --dev /dev --proc /proc".split(" ");
/** Where other programs keep their sockets and scratch files. Each command gets empty ones. */
const PRIVATE_FOLDERS = ["/tmp", "/var/tmp", "/run"];
/**
 * As process 1, this shell ends all other processes when the program exits. The shell ignores SIGTERM, so they get
 * the same time to clean up as outside, which `--die-with-parent` would deny them.
 */
const FIRST_PROCESS = ["/bin/sh", "-c", '"$@"; exit $?', "sandbox"];
/** `git clean` and `git stash -u` fail on an empty folder that cannot be removed, and leave an ignored one alone. */
const IGNORE_ALL = join(import.meta.dirname, "ignore-all.txt");

interface Mount {
  kind: "empty" | "readOnly" | "writable" | "hidden";
  path: string;
}

const working = new Set<string>();

export async function inBubblewrap({ program, args, cwd, env }: Program, sandbox: Sandbox): Promise<Confined> {
  const bwrap = await findBubblewrap(withSafePath(env, sandbox));
  const layout = layoutOf(sandbox);
  const releases: (() => void)[] = [];
  const release = (): void => {
    for (const each of releases.splice(0)) each();
  };
  try {
    const guarded = [...new Set(layout.guarded.map(firstMissing))];
    for (const path of guarded) releases.push(holdPlace(path));
    const mounts = mountsOf({ ...layout, guarded }, sandbox, env);
    const options = [...ISOLATION, ...(sandbox.network ? ["--share-net"] : []), ...mounts.flatMap(optionsOf)];
    return {
      program: bwrap,
      args: [...options, "--chdir", cwd, "--", ...FIRST_PROCESS, program, ...args],
      cwd,
      env: { ...env, TMPDIR: "/tmp" },
      release,
    };
  } catch (error) {
    release();
    throw systemCode(error) ? unavailable(`it cannot be set up (${messageOf(error)})`, "Mend that") : error;
  }
}

async function findBubblewrap(env: Env): Promise<string> {
  const bwrap = searchPath(env)
    .map((folder) => join(folder, "bwrap"))
    .find(existsSync);
  if (!bwrap) throw unavailable("bwrap is not on the PATH", "Install the package bubblewrap (apt, dnf or pacman)");
  if (working.has(bwrap)) return bwrap;
  try {
    await promisify(execFile)(bwrap, [...ISOLATION, "/bin/sh", "-c", ":"], { env: {}, timeout: 10_000 });
  } catch (error) {
    const why = oneLine(String(Object(error).stderr || messageOf(error)), 200);
    throw unavailable(`bubblewrap does not work here (${why})`, "Allow it unprivileged user namespaces");
  }
  working.add(bwrap);
  return bwrap;
}

function firstMissing(path: string): string {
  return existsSync(dirname(path)) ? path : firstMissing(dirname(path));
}

/** In the order of mounting: outer before inner, and for one path the strictest last. */
function mountsOf({ writable, hidden, readable = [], guarded, pinned }: Layout, sandbox: Sandbox, env: Env): Mount[] {
  const empty = [...PRIVATE_FOLDERS, env.XDG_RUNTIME_DIR ?? ""].filter(existsSync).map(realPathOf);
  const needed = [
    ...searchPath(env),
    ...sandbox.projectFolders.flatMap((folder) => [folder, repositoryOf(folder) ?? folder]),
    "/run/current-system",
    ...(sandbox.network ? [realPathOf("/etc/resolv.conf")] : []),
  ].filter(
    (path) =>
      empty.some((folder) => isBelow(folder, path)) &&
      existsSync(path) &&
      ![...writable, ...hidden].some((folder) => contains(folder, path) || contains(folder, realPathOf(path))),
  );
  const as = (kind: Mount["kind"], paths: string[]): Mount[] => [...new Set(paths)].map((path) => ({ kind, path }));
  const mounts = [
    ...as("empty", empty),
    ...as("readOnly", needed),
    ...as("writable", [...writable, ...pinned.filter(existsSync)]),
    ...as("readOnly", [...guarded, ...readable]),
    ...as("hidden", hidden),
  ].sort((a, b) => a.path.length - b.path.length);

  const isVisible = (path: string): boolean => {
    const kind = mounts.findLast((mount) => isBelow(mount.path, path))?.kind;
    return kind !== "empty" && kind !== "hidden" && !contains("/dev", path);
  };
  return [
    ...mounts.filter(({ kind, path }) => kind !== "hidden" || isVisible(path) || writable.includes(path)),
    ...as("hidden", boundSockets().filter(isVisible)),
  ];
}

/** A read-only mount does not stop a program from connecting to a socket in it. */
function boundSockets(): string[] {
  const paths = new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<=\d )\/.*$/gm));
  return [...paths].filter((path) => existsSync(path) && statSync(path).isSocket()).map(realPathOf);
}

function optionsOf({ kind, path }: Mount): string[] {
  if (kind === "hidden" && !statSync(path).isDirectory()) return ["--ro-bind", "/dev/null", path];
  if (kind === "hidden" || kind === "empty") return ["--tmpfs", path];
  if (kind === "readOnly" && isPlaceholder(path) && statSync(path).isDirectory())
    return ["--tmpfs", path, "--ro-bind", IGNORE_ALL, join(path, ".gitignore"), "--remount-ro", path];
  return [kind === "writable" ? "--bind" : "--ro-bind", path, path];
}
