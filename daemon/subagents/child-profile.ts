import type { AgentDefinition, AgentProfile } from "../../protocol/settings/profile.ts";
import { realName } from "../agent/tools/aliases.ts";
import { possibleTools } from "../agent/tools/toolbox.ts";

/** A child loses what was switched off for its parent, and whatever acts that its parent does not have. */
export function childProfile(
  agent: AgentDefinition,
  { disableTools = [], clientTools = [] }: AgentProfile,
  parentTools: ReadonlyMap<string, unknown>,
): AgentProfile {
  // A client's tool only borrows the name of a built-in one.
  const has = (name: string): boolean => parentTools.has(name) && !clientTools.some((own) => own.name === name);
  const mayPassOn = (name: string): boolean => has(name) || (name === "bash" && has("shell"));
  const beyond = [...possibleTools({}).values()].filter(({ name, level }) => level !== "read" && !mayPassOn(name));

  // Switching a tool off takes its kin with it, such as `shell` with `bash`. So it is struck from the list instead,
  // which leaves only the parts, since they come unlisted.
  const toolNames = agent.toolNames.filter((listed) => !beyond.some(({ name }) => name === realName(listed)));
  const parts = beyond.filter(({ partOf }) => partOf).map(({ name }) => name);
  return { agent: { ...agent, toolNames }, disableTools: [...new Set([...disableTools, ...parts])] };
}
