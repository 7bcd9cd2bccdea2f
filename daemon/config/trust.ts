import { hash } from "node:crypto";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { realPathOf } from "../../tools/folder.ts";
import type { ProjectCommands } from "../../tools/project.ts";
import type { Digests } from "../store/rights/trust.ts";
import { AGENTS_FOLDER, type AgentFiles, entryModules, readAgentFiles } from "./agent-files.ts";
import { commandsIn, describeCommands } from "./commands.ts";
import { readConfigFile } from "./files/config-file.ts";
import { findProjectFile, PROJECT_FILE, projectFolders } from "./files/project.ts";
import { MCP_FILE, readMcpFile } from "./mcp-file.ts";

interface Covered<Content> {
  /** As JSON, this is what trust is bound to. */
  content: Content;
  /** What trusting it enables, for the user to read. With no lines, the source is taken to be absent. */
  description: string[];
}

/** What trust covers. Whatever is loaded or run must come from the `content` here, never from a second read. */
const SOURCES = {
  [PROJECT_FILE](root: string): Covered<ProjectCommands> {
    const path = join(root, PROJECT_FILE);
    const content = commandsIn(path, readConfigFile(path));
    return { content, description: describeCommands(content) };
  },
  [AGENTS_FOLDER](root: string): Covered<AgentFiles["modules"]> {
    // In the home folder they are the user's own.
    const content = root === realPathOf(homedir()) ? {} : readAgentFiles(join(root, AGENTS_FOLDER), root).modules;
    return { content, description: entryModules(content).map((path) => `module ${path}, run to load its agents`) };
  },
  [MCP_FILE](root: string): Covered<ProjectCommands> & { problem?: string } {
    const file = readMcpFile(join(root, MCP_FILE));
    return { ...file, description: describeCommands(file.content) };
  },
} satisfies Record<string, (root: string) => Covered<unknown>>;

type Sources = { [Name in keyof typeof SOURCES]: ReturnType<(typeof SOURCES)[Name]> };

/** One reading of a project, and whether the user has trusted just that. */
export interface Trust {
  root: string;
  sources: Sources;
  digests: Digests;
  state: "trusted" | "untrusted" | "suspended";
  /** Why something is held back, if anything is, with the way out. */
  reason?: string;
}

export function projectRoot(cwd: string): string {
  const file = findProjectFile(cwd);
  return realPathOf(file ? dirname(file) : (projectFolders(cwd).at(-1) ?? cwd));
}

/** Reads one folder, and compares it with what was granted. Throws if a source is invalid. */
export function readTrust(root: string, granted: Digests | undefined): Trust {
  const read = Object.entries(SOURCES).map(([name, source]) => [name, source(root)] as const);
  const present = read.filter(([, { description }]) => description.length > 0);
  const digests: Digests = Object.fromEntries(
    present.map(([name, { content }]) => [name, hash("sha256", JSON.stringify(content))]),
  );
  const reading = { root, digests, sources: Object.fromEntries(read) as Sources };

  const changed = Object.keys({ ...digests, ...granted }).filter((name) => digests[name] !== granted?.[name]);
  if (granted && changed.length === 0) return { ...reading, state: "trusted" };
  const names = changed.join(", ");
  const why = granted
    ? `Trust in ${root} is suspended, because ${names} has changed since it was given, so none of its commands run.`
    : `${root} is not trusted, so the commands in ${names} do not run.`;
  const reason = present.length > 0 ? `${why} The user can review and enable them with \`hearth trust\`.` : undefined;
  return { ...reading, state: granted ? "suspended" : "untrusted", reason };
}

/** The hooks that can block a call. */
export function guardsIn({ sources }: Trust): ProjectCommands["hooks"] {
  return Object.fromEntries(
    Object.entries(sources[PROJECT_FILE].content.hooks).filter(([, { on }]) => on === "beforeTool"),
  );
}
