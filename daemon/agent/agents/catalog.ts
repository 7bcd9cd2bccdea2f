import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Env } from "../../../protocol/environment.ts";
import { HearthError, isError } from "../../../protocol/errors.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { AgentDefinition } from "../../../protocol/settings/profile.ts";
import type { Settings } from "../../../protocol/settings/settings.ts";
import { oneLine } from "../../../protocol/text.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { AGENTS_FOLDER, type AgentFiles, entryModules, readAgentFiles } from "../../config/agent-files.ts";
import { projectFolders } from "../../config/files/project.ts";
import { homesOf } from "../../config/other-tools/homes.ts";
import { ProjectTrust } from "../../config/project-trust.ts";
import { projectRoot } from "../../config/trust.ts";
import type { TrustStore } from "../../store/rights/trust.ts";
import { type Briefing, briefing } from "../prompt/briefing.ts";
import { BUILT_IN_AGENTS, ORCHESTRATOR } from "../prompt/built-in-agents.ts";
import { isToolName } from "../tools/toolbox.ts";
import type { Found } from "./found.ts";
import { type AgentHeaders, splitHeaders, WrittenHeaders } from "./headers.ts";
import { agentsInMarkdown } from "./markdown.ts";
import { agentsInModules } from "./modules.ts";

type Grants = Pick<TrustStore, "grants">;
type Sources = { config: { home: string }; store: { trust: Grants } };

/** Whose agents are wanted. */
export interface Seat {
  cwd: string;
  env: Env;
  settings: Pick<Settings, "model" | "otherTools">;
}

export interface Catalog {
  agents: Map<string, AgentDefinition>;
  /** Where each custom agent is defined, by id. */
  files: Map<string, string>;
  /** By id. They are no part of a definition, since a session stores that. */
  headers: Map<string, AgentHeaders>;
  /** Each starts with the file that it is about. */
  problems: string[];
  /** What other tools' definitions say that has no effect here. Each starts with its file. */
  unused: string[];
  /** The project's modules that wait for trust. */
  heldBack: string[];
}

const Written = z.object({
  ...AgentDefinition.shape,
  headers: WrittenHeaders.optional(),
  id: AgentDefinition.shape.id.refine((id) => id !== ORCHESTRATOR, `${ORCHESTRATOR} is the default agent's id`),
  toolNames: z.array(z.string().refine(isToolName, { error: ({ input }) => `there is no tool ${input}` })),
});

/** The agents that there are for a folder, by id. */
export async function agentsFor(sources: Sources, seat: Seat): Promise<ReadonlyMap<string, AgentDefinition>> {
  return (await catalogFor(sources, seat)).agents;
}

export async function catalogFor(sources: Sources, seat: Seat, afresh = false): Promise<Catalog> {
  const catalog = await ownCatalog(sources, seat, afresh);
  if (seat.settings.otherTools) await addClaudeAgents(catalog, sources.store.trust, seat);
  return catalog;
}

/** The user's, then the project's. None replaces an agent that was written for Hearth. */
async function addClaudeAgents(catalog: Catalog, grants: Grants, { cwd, env, settings }: Seat): Promise<void> {
  const own = new Set(catalog.files.keys());
  const load = async (folder: string, confinedTo?: string): Promise<void> => {
    if (!existsSync(folder)) return;
    const files = readAgentFiles(folder, confinedTo);
    const found = await (await import("./claude-agents.ts")).claudeAgents(files, settings.model);
    const fresh = found.filter((each) => {
      const { id } = Object("value" in each && each.value);
      if (own.has(id)) catalog.unused.push(`${join(folder, each.path)}: ${catalog.files.get(id)} takes its place`);
      return !own.has(id);
    });
    catalog.problems.push(...files.problems);
    admit(catalog, folder, fresh, !confinedTo || trustedModules(cwd, grants) !== undefined);
  };
  const { claude } = homesOf(env);
  if (claude) await load(join(claude, "agents"));
  for (const folder of projectFolders(cwd).toReversed()) {
    const isUsers = claude && join(folder, ".claude") === realPathOf(claude);
    if (!isUsers) await load(join(folder, ".claude", "agents"), projectFolders(cwd).at(-1));
  }
}

/** The built-in agents, then the user's, then the project's. A later one replaces an earlier one only with trust. */
async function ownCatalog({ config, store }: Sources, { cwd, env }: Seat, afresh: boolean): Promise<Catalog> {
  const agents = new Map(BUILT_IN_AGENTS.map((agent) => [agent.id, agent]));
  const catalog: Catalog = { agents, files: new Map(), headers: new Map(), problems: [], unused: [], heldBack: [] };
  const load = async (files: AgentFiles, mayReplace: boolean): Promise<void> => {
    const found = await Promise.all([agentsInMarkdown(files), agentsInModules(files, env, afresh)]);
    catalog.problems.push(...files.problems);
    admit(catalog, files.folder, found.flat(), mayReplace, own.includes(files.folder));
  };

  const userHome = env.HOME ?? env.USERPROFILE;
  const own = [...(userHome ? [join(userHome, AGENTS_FOLDER)] : []), join(config.home, "agents")];
  for (const folder of own) await load(readAgentFiles(folder), true);

  const root = projectRoot(cwd);
  if (userHome && root === realPathOf(userHome)) return catalog;
  const files = readAgentFiles(join(root, AGENTS_FOLDER), root);
  const trusted = trustedModules(cwd, store.trust);
  if (!trusted) catalog.heldBack = entryModules(files.modules).map((path) => join(files.folder, path));
  await load({ ...files, modules: trusted ?? {} }, trusted !== undefined);
  return catalog;
}

function trustedModules(cwd: string, grants: Grants): AgentFiles["modules"] | undefined {
  try {
    const { state, sources } = new ProjectTrust(cwd, grants.grants()).own();
    return state === "trusted" ? sources[AGENTS_FOLDER].content : undefined;
  } catch (error) {
    if (isError(error, "BadConfig")) return undefined;
    throw error;
  }
}

function admit(
  { agents, files, headers, problems, unused }: Catalog,
  folder: string,
  found: Found[],
  mayReplace: boolean,
  isOwn = false,
): void {
  const here = new Set<string>();
  // An index module exports again what the others do.
  const seen = new Set<string>();
  const problemWith = (value: object, file: string): string | undefined => {
    const text = JSON.stringify(value);
    if (seen.has(text)) return undefined;
    seen.add(text);
    const { data: agent, error } = Written.safeParse(value);
    if (error) return explainIssues(error);
    const taken = `id: ${agent.id} is taken by ${files.get(agent.id) ?? "a built-in agent"}`;
    if (here.has(agent.id)) return taken;
    if (agents.has(agent.id) && !mayReplace) return `${taken}, which only a trusted project may replace`;
    here.add(agent.id);
    // A project's modules load only with trust, which does not cover its markdown.
    const split = splitHeaders(agent, isOwn || /\.[cm]?[jt]s$/.test(file));
    agents.set(agent.id, split.agent);
    headers.set(agent.id, split.headers);
    problems.push(...split.refusals.map((refusal) => `${file}: ${refusal}`));
    files.set(agent.id, file);
    const unknown = Object.keys(value).filter((field) => !(field in Written.shape));
    return unknown.length > 0 ? `${unknown.join(", ")}: ignored, since an agent has no such field` : undefined;
  };
  for (const each of found) {
    const file = join(folder, each.path);
    const problem = "value" in each ? problemWith(each.value, file) : each.problem;
    if (problem !== undefined) problems.push(`${file}: ${oneLine(problem, 500)}`);
    else if ("value" in each && each.unused?.length) unused.push(`${file}: ${oneLine(each.unused.join("; "), 1000)}`);
  }
}

/** The definition to run as the main agent. The default one has none. */
export function mainAgent({ agents, problems, heldBack }: Catalog, id: string): AgentDefinition | undefined {
  if (id === ORCHESTRATOR || agents.has(id)) return agents.get(id);
  const lines = [
    `There is no agent ${id}. The agents are: ${[ORCHESTRATOR, ...agents.keys()].join(", ")}.`,
    ...problems,
    ...(heldBack.length > 0 ? [`The modules in ${AGENTS_FOLDER} load only after \`hearth trust\`.`] : []),
  ];
  throw new HearthError("NotFound", lines.join("\n"));
}

/** Custom agents come and go, so a briefing describes them and no tool definition does. */
export function agentsBriefing(catalog: Catalog | undefined): Briefing {
  const lines = [...(catalog?.agents.values() ?? [])]
    .filter(({ id, canBeSpawned }) => canBeSpawned && catalog?.files.has(id))
    .map(({ id, description }) => `${id}: ${oneLine(description, 300)}`);
  const text = lines.length > 0 ? ["Here, you can also spawn:", ...lines].join("\n") : "";
  return briefing("custom agents", text, (catalog && [...catalog.problems, ...catalog.unused].join("\n")) || undefined);
}
