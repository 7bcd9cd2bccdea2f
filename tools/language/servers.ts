import { existsSync } from "node:fs";
import { delimiter, dirname, extname, join, resolve } from "node:path";
import { type Env, isSwitchedOn } from "../../protocol/environment.ts";
import { contains, type Place, realPathOf } from "../folder.ts";
import { forLongLife, type Startup } from "../programs/warm.ts";
import type { Project } from "../project.ts";
import { searchPath } from "../system-shell.ts";
import { ToolError } from "../tool.ts";
import { BUILT_IN_SERVERS, type ServerSpec } from "./built-in-servers.ts";
import type { LanguageHost } from "./host.ts";

const PROJECT_PROGRAMS = ["node_modules/.bin", ".venv/bin", "venv/bin"];
/** What toolchains read. With all of a client's variables, each terminal window would get a server of its own. */
const TOOLCHAIN_VARIABLE =
  /^(HOME|USER|LANG|TMPDIR|TE?MP|SYSTEMROOT|USERPROFILE|(LOCAL)?APPDATA|XDG_\w+_HOME|\w+_PROXY|SSL_CERT_\w+|NODE_\w+|VIRTUAL_ENV|CONDA_PREFIX|PYTHON\w+|C?GO(?!OGLE)\w+|CARGO_(HOME|TARGET_DIR)|RUST\w+|CC|CXX|CPATH|SDKROOT|PKG_CONFIG_PATH|LD_LIBRARY_PATH|JAVA_HOME)$/i;

/** The configured servers come first, and each takes the place of a built-in one with its name. */
export function serversOf({ languageServers }: Project): ServerSpec[] {
  const configured = languageServers.map(({ command, ...entry }) => ({ ...entry, commands: [{ words: command }] }));
  return [...configured, ...BUILT_IN_SERVERS.filter(({ name }) => !configured.some((own) => own.name === name))];
}

export function serverOf(real: string, project: Project): ServerSpec | undefined {
  if (!contains(project.root, real)) return undefined;
  return serversOf(project).find(({ extensions }) => Object.hasOwn(extensions, extname(real)));
}

export function requireServer({ real, shown }: Place, project: Project): ServerSpec {
  const server = serverOf(real, project);
  if (server) return server;
  if (!contains(project.root, real)) throw new ToolError(`Skipped: ${shown} is not in the project ${project.root}.`);
  const wayOut = project.heldBack.languageServers.length > 0 ? project.whyHeldBack : "Add one under languageServers.";
  throw new ToolError(`Skipped: no language server reads ${shown}. ${wayOut}`);
}

/** How to start a server, or why it may not or cannot be started. */
export function startupOf(
  server: ServerSpec,
  project: Project,
  host: Pick<LanguageHost, "env" | "sandbox">,
): Startup | string {
  const { root, isTrusted, whyHeldBack } = project;
  const { env } = host;
  if (!isTrusted) {
    return (
      whyHeldBack ??
      `${root} is not trusted, and a server may run its code. The user can allow that with \`hearth trust\`.`
    );
  }
  if (isSwitchedOn(env.HEARTH_READ_ONLY)) return "HEARTH_READ_ONLY is set.";
  const own = PROJECT_PROGRAMS.map((folder) => join(root, folder)).filter(existsSync);
  const command = findCommand(server, root, [...own, ...searchPath(env)]);
  if (!command)
    return `it is not installed. ${server.install ? `To install it: ${server.install}` : `No program ${server.commands[0]?.words[0]} was found.`}`;
  const passed = Object.entries(env).filter(([name]) => TOOLCHAIN_VARIABLE.test(name) || server.passEnv.includes(name));
  const PATH = [...own, ...searchPath(env)].join(delimiter);
  // Two entries may share a command, and must not share a process.
  const serverEnv: Env = { ...Object.fromEntries(passed), PATH, HEARTH_LANGUAGE_SERVER: server.name };
  return { ...command, cwd: root, env: serverEnv, sandbox: forLongLife(host.sandbox, root) };
}

function findCommand(
  server: ServerSpec,
  root: string,
  folders: string[],
): Pick<Startup, "program" | "args"> | undefined {
  for (const {
    words: [name = "", ...args],
    needs,
  } of server.commands) {
    const paths = /[\\/]/.test(name) ? [resolve(root, name)] : folders.map((folder) => join(folder, name));
    const program = paths
      .flatMap((path) => (process.platform === "win32" ? [`${path}.exe`, `${path}.cmd`, path] : path))
      .find(existsSync);
    if (!program) continue;
    // A link leads into the package. pnpm and Windows have a script instead, with the package beside its folder.
    const homes = [dirname(realPathOf(program)), join(program, "../..", server.name, "bin")];
    if (!needs || homes.some((home) => existsSync(join(home, needs)))) return { program, args };
  }
  return undefined;
}
