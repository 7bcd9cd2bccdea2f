import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, isError } from "../../protocol/errors.ts";
import {
  COMMAND_KINDS,
  type Configured,
  type ConfiguredLists,
  type LoneCommand,
  type Project,
  type ProjectCommands,
} from "../../tools/project.ts";
import type { TrustReader } from "../store/rights/trust.ts";
import { commandsIn } from "./commands.ts";
import { readConfigFile } from "./files/config-file.ts";
import { atOneMoment } from "./files/moment.ts";
import { PROJECT_FILE } from "./files/project.ts";
import { MCP_FILE } from "./mcp-file.ts";
import { type Survey, surveyOtherTools } from "./other-tools/survey.ts";
import { ProjectTrust } from "./project-trust.ts";
import type { Trust } from "./trust.ts";

type File = [source: string, commands: ProjectCommands | undefined];

/** Reads the files afresh. One that has become invalid gives a reason and no error, so that it can still be mended. */
export function loadProject(cwd: string, userFile: string, grants: TrustReader, env: Env): Project {
  return atOneMoment(() => readProject(cwd, userFile, grants, env));
}

function readProject(cwd: string, userFile: string, grants: TrustReader, env: Env): Project {
  const problems: string[] = [];
  const attempt = <Result>(read: () => Result): Result | undefined => {
    try {
      return read();
    } catch (error) {
      if (!isError(error, "BadConfig")) throw error;
      problems.push(error.message);
      return undefined;
    }
  };
  const users: File = [userFile, attempt(() => readUserFile(userFile))];
  const trusts = new ProjectTrust(cwd, grants.grants());
  const own = attempt(() => trusts.own());
  const borrowed = own && trusts.borrowed();
  const inForce = own?.state === "trusted" ? { trust: own, root: own.root } : borrowed;
  const { inherited, lost } = trusts.guards(inForce);
  const files = [users, ...filesOf(inForce?.trust)];
  const lists = listsOf(files);
  const lone = (name: LoneCommand): Project["lone"][LoneCommand] => {
    const [source, commands] = files.findLast(([, each]) => each?.[name]) ?? [];
    const command = commands?.[name];
    const wanted = own?.sources[PROJECT_FILE].content[name];
    return { command, source, isHeldBack: wanted !== undefined && wanted !== command };
  };
  const others = attempt(() => otherToolsAt(cwd, userFile, grants, env));
  const confirmed = others?.entries.filter(({ isConfirmed }) => isConfirmed) ?? [];
  const servers = [...confirmed.flatMap(({ server }) => server ?? []), ...lists.mcpServers];
  const isOn = ({ name, source }: Configured<"mcpServers">): boolean =>
    !source.endsWith(MCP_FILE) || !others?.disabled.includes(name);
  const unguarded = [
    ...(problems.length > 0 ? problems : lost),
    ...(others?.broken ?? []),
    ...(others?.lostGuards ?? []),
  ];
  const reason =
    borrowed && own.reason
      ? `The commands configured in ${own.root} differ from those trusted in ${borrowed.trust.root}, which run in ` +
        "their place. The user can review and enable this checkout's with `hearth trust`."
      : own?.reason;
  const heldBack = without(listsOf(own?.state === "trusted" ? [] : filesOf(own)), listsOf(filesOf(borrowed?.trust)));
  const unconfirmed = (others?.entries ?? [])
    .flatMap(({ server }) => server ?? [])
    .filter(({ name }) => ![...servers, ...heldBack.mcpServers].some((each) => each.name === name));
  return {
    root: inForce?.root ?? trusts.root,
    isTrusted: inForce !== undefined,
    hasInvalidFile: problems.length > 0,
    ...lists,
    hooks: [...lists.hooks, ...inherited, ...confirmed.flatMap(({ hook }) => hook ?? [])],
    mcpServers: [...new Map(servers.filter(isOn).map((server) => [server.name, server])).values()],
    unused: [...(others?.broken ?? []), ...(others?.unused ?? [])],
    lone: { check: lone("check"), worktreeSetup: lone("worktreeSetup") },
    heldBack: { ...heldBack, mcpServers: [...heldBack.mcpServers, ...unconfirmed] },
    whyHeldBack: [...problems, own?.sources[MCP_FILE].problem, reason].filter(Boolean).join(" ") || undefined,
    whyUnguarded: [...new Set(unguarded)].join(" ") || undefined,
  };
}

/** Nothing if the user has switched the reading of other tools' files off. */
export function otherToolsAt(cwd: string, userFile: string, trust: TrustReader, env: Env): Survey | undefined {
  return readConfigFile(userFile).otherTools === false ? undefined : surveyOtherTools(cwd, env, trust);
}

/** A link to nothing would read as an empty file, and so as one with no rules or hooks. */
function readUserFile(path: string): ProjectCommands {
  if (!existsSync(path) && lstatSync(path, { throwIfNoEntry: false }))
    throw new HearthError("BadConfig", `${path} is a link to a file that is not there. Mend or remove the link.`);
  return commandsIn(path, readConfigFile(path));
}

function filesOf(trust: Trust | undefined): File[] {
  if (!trust) return [];
  return ([MCP_FILE, PROJECT_FILE] as const).map((name) => [join(trust.root, name), trust.sources[name].content]);
}

function without(lists: ConfiguredLists, others: ConfiguredLists): ConfiguredLists {
  const kept = COMMAND_KINDS.map((kind) => [
    kind,
    lists[kind].filter(({ name }) => !others[kind].some((other) => other.name === name)),
  ]);
  return Object.fromEntries(kept);
}

/** Of two entries with one name, the later file's holds. */
function listsOf(files: File[]): ConfiguredLists {
  const lists = COMMAND_KINDS.map((kind) => {
    const entries = files.flatMap(([source, commands]) =>
      Object.entries<object>(commands?.[kind] ?? {}).map(
        ([name, entry]) => [name, { ...entry, name, source }] as const,
      ),
    );
    return [kind, [...new Map(entries).values()]];
  });
  return Object.fromEntries(lists);
}
