import type { Env } from "../../protocol/environment.ts";
import { subjectOf } from "../../protocol/settings/permissions.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { nearNames } from "../../tools/runner/near-names.ts";
import { agentsFor } from "../agent/agents/catalog.ts";
import { isToolName, possibleTools } from "../agent/tools/toolbox.ts";
import { SavedRules } from "../approvals/saved-rules.ts";
import { loadProject } from "../config/load-project.ts";
import { unreadSetUp } from "../config/other-tools/unread.ts";
import { unusedInCommands } from "../extensions/commands.ts";
import type { Session } from "../store/sessions.ts";
import type { TurnServices } from "./services.ts";

/** What a new session is told of the things that the user set up, and that can have no effect. */
export async function setUpWarnings(
  services: TurnServices,
  session: Session,
  env: Env,
  settings: Settings,
): Promise<string[]> {
  const { config, store } = services;
  const { cwd, profile } = session;
  const where = { cwd, home: config.home, env, settings };
  const rules = new SavedRules(services, cwd, env, session).list().map(({ rule }) => rule);
  const ownTools = (): string[] => {
    const { ops, aliases, heldBack } = loadProject(cwd, config.path, store.trust, env);
    return [...ops, ...aliases, ...heldBack.ops, ...(profile.clientTools ?? [])].map(({ name }) => name);
  };
  return [
    ...(await unknownAgentModels(settings, async () => [...(await agentsFor(services, where)).keys()])),
    ...(await unknownRuleTools(rules, ownTools)),
    ...(await unusedInCommands(where)),
    ...(settings.otherTools ? unreadSetUp(cwd, env) : []),
  ];
}

export async function unknownAgentModels(
  { agentModels }: Settings,
  agents: () => Promise<string[]>,
): Promise<string[]> {
  const named = Object.keys(agentModels);
  const known = named.length > 0 ? [...(await agents()), "classifier"] : [];
  return named
    .filter((name) => !known.includes(name))
    .map((name) => `agentModels names ${name}, which is no sub-agent here. The names are: ${known.join(", ")}.`);
}

/** A rule that names no real tool never applies, while its owner takes it for a guard. */
export async function unknownRuleTools(rules: string[], ownTools: () => string[]): Promise<string[]> {
  const doubtful = rules.flatMap((rule) => {
    const subject = subjectOf(rule);
    const isDoubtful =
      subject?.kind === "tool" && !isToolName(subject.name) && !/^(mcp|spawn_agents):/.test(subject.name);
    return isDoubtful ? { rule, name: subject.name } : [];
  });
  if (doubtful.length === 0) return [];
  const known = [...possibleTools({}).keys(), ...(await import("../ops/runner.ts")).OP_NAMES, ...ownTools()];
  return doubtful
    .filter(({ name }) => !known.includes(name))
    .map(({ rule, name }) => {
      const near = nearNames(name, [...new Set(known)]);
      return `The rule ${rule} names no tool here, so it never applies.${near.length > 0 ? ` Nearest: ${near.join(", ")}.` : ""}`;
    });
}
