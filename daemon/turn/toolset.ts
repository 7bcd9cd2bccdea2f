import { hasForge } from "../../tools/forge/repository/address.ts";
import { agentsBriefing, catalogFor } from "../agent/agents/catalog.ts";
import { needsSetOutput } from "../agent/output.ts";
import { type Briefing, environmentBriefing } from "../agent/prompt/briefing.ts";
import { buildPrefix, type Recipe } from "../agent/prompt/prefix.ts";
import type { AgentTool } from "../agent/tools/agent-tool.ts";
import { setOutput } from "../agent/tools/set-output.ts";
import { allows, toolboxFor } from "../agent/tools/toolbox.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import { loadProject } from "../config/load-project.ts";
import { extensionBriefings } from "../extensions/briefings.ts";
import { unknownHookTools } from "../extensions/hook-tools.ts";
import { Instructions, type ReadRules } from "../extensions/instructions/instructions.ts";
import { leadOf } from "../log/family.ts";
import type { Turn } from "../log/turn.ts";
import { estimateTokens } from "../providers/common/tokens.ts";
import type { FrozenPrefix } from "../store/prefixes.ts";
import type { Session } from "../store/sessions.ts";
import { addedFoldersBriefing } from "../workspaces/added-folders.ts";
import { bindingOf, type Model } from "./model.ts";
import { idleTools, offeredSpecs } from "./offered.ts";
import { offerCustomOps } from "./project-ops.ts";
import { searchFor } from "./search.ts";
import type { TurnServices } from "./services.ts";
import { fewOf, SMALL_WINDOW } from "./small-window.ts";

/** What the model is given for a turn: its tools, and what it is told of its surroundings. */
export interface Toolset {
  tools: ReadonlyMap<string, AgentTool>;
  facts: Briefing[];
  instructions: Instructions;
  recipe: Recipe;
  /** Somebody can answer a question. */
  isAttended: boolean;
  /** For the user. */
  warnings: string[];
}

export async function buildToolset(
  services: Pick<TurnServices, "store" | "config" | "toolServers" | "mcpServers">,
  turn: Turn,
  session: Session,
  model: Model,
  isAttended: boolean,
  restrictionOn: ReadRules,
): Promise<Toolset> {
  const { store, config, toolServers, mcpServers } = services;
  const { cwd, profile, prefixHash } = session;
  const { settings, endpoint } = model;
  const { sessionId, turnId, transcript, prompt } = turn;
  const { env } = turn.caller;
  const project = loadProject(cwd, config.path, store.trust, env);

  const search = searchFor({ ...settings, webSearch: settings.webSearch && allows(profile, "web_search") }, endpoint);
  const recipe: Recipe = { profile, ...search.recipe };
  const all = toolboxFor(
    profile,
    (tool, input, signal) => toolServers.call({ sessionId, tool, input }, signal),
    search.tools,
  );
  const where = { cwd, home: config.home, env, settings, project, sessionId: leadOf(store, turn).sessionId };
  const appended = where.sessionId === sessionId && prompt.settings?.appendSystemPrompt;
  if (appended) recipe.appended = appended;
  if (!profile.agent && isCramped(services, turn, session, model)) recipe.smallWindow = true;
  const hasMcpServers = mcpServers.names(project, where.sessionId).length > 0;
  const setUp = (): string[] => [
    ...(profile.clientTools ?? []).map(({ name }) => name),
    ...(hasMcpServers ? ["mcp"] : []),
  ];
  const tools = recipe.smallWindow ? fewOf(all, setUp()) : all;
  const customOps = offerCustomOps(project, tools);
  if (!tools.has("set_output") && needsSetOutput({ turnId, transcript, outputSchema: prompt.outputSchema })) {
    tools.set("set_output", setOutput);
    recipe.setOutput = true;
  }
  const before: Recipe | undefined = prefixHash ? JSON.parse(store.prefixes.get(prefixHash).recipe) : undefined;
  const idle = idleTools(
    tools,
    { project, env, hasMcpServers, isAttended, hasForge: () => hasForge(checkoutOf(cwd).claimed, settings) },
    before,
  );
  if (idle.length > 0) recipe.idle = idle;

  const instructions = await Instructions.load(where, restrictionOn);
  const facts = [
    environmentBriefing(cwd, env),
    ...instructions.briefings,
    addedFoldersBriefing(prompt.settings?.addDirs),
    customOps,
    ...(await extensionBriefings(mcpServers, where, tools)),
    agentsBriefing(tools.has("spawn_agents") ? await catalogFor(services, where) : undefined),
  ];
  const warnings = [...search.warnings, ...facts.flatMap(({ warning }) => warning ?? [])];
  warnings.push(...project.unused);
  if (!prefixHash) warnings.push(...unknownHookTools(project, [...all.keys(), ...tools.keys()]));
  if (recipe.smallWindow && (!prefixHash || store.prefixes.get(prefixHash).recipe !== JSON.stringify(recipe))) {
    warnings.push(
      `The window of ${settings.model} is only ${model.contextWindow} tokens, so it gets a short prompt and just these ` +
        `tools: ${[...tools.keys()].join(", ")}.${model.toWiden ? ` For all of them: ${model.toWiden}` : ""}`,
    );
  }
  return { tools, facts, instructions, recipe, isAttended, warnings };
}

/** Whether the window calls for the short prompt. A full prefix that this model has accepted stays, if it leaves room. */
function isCramped(
  { store }: Pick<TurnServices, "store">,
  { transcript }: Turn,
  { prefixHash }: Session,
  model: Model,
): boolean {
  const { contextWindow = Infinity, settings } = model;
  if (contextWindow > SMALL_WINDOW) return false;
  const binding = transcript.last("assistant.message")?.binding;
  if (!prefixHash || binding !== bindingOf(settings, prefixHash)) return true;
  const prefix = store.prefixes.get(prefixHash);
  const { smallWindow }: Recipe = JSON.parse(prefix.recipe);
  return smallWindow ?? estimateTokens({ prefix, messages: [] }) * 2 > contextWindow;
}

/** The stored prefix, unless there is none yet or the recipe was deliberately changed. */
export function prefixFor(
  { store }: Pick<TurnServices, "store">,
  { transcript }: Turn,
  session: Session,
  { recipe, tools, facts }: Toolset,
): { hash: string; prefix: FrozenPrefix } {
  if (session.prefixHash) {
    const prefix = store.prefixes.get(session.prefixHash);
    if (prefix.recipe === JSON.stringify(recipe)) return { hash: session.prefixHash, prefix };
  }
  const hash = store.prefixes.save(buildPrefix(recipe, offeredSpecs(tools, recipe), facts));
  const reason = session.prefixHash ? "the tools or the system prompt were changed" : "the first request";
  transcript.append({ type: "prefix.frozen", hash, reason });
  return { hash, prefix: store.prefixes.get(hash) };
}
