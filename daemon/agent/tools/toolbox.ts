import type { ToolSpec } from "../../../protocol/content/prefix.ts";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import type { AgentDefinition, AgentProfile } from "../../../protocol/settings/profile.ts";
import { WORKSPACE_TOOLS } from "../../../tools/builtin/tools.ts";
import { forge, forgeWrite } from "../../../tools/forge/forge-tools.ts";
import { shell } from "../../../tools/shell/shell-tool.ts";
import type { AgentTool } from "./agent-tool.ts";
import { realName, schemaAs } from "./aliases.ts";
import { askUser } from "./ask-user.ts";
import { batchTool } from "./batch.ts";
import { type CallClient, clientTool } from "./client-tool.ts";
import { getCwd } from "./get-cwd.ts";
import { lookupAgentInfo } from "./lookup-agent-info.ts";
import { recall } from "./recall.ts";
import { setMessages } from "./set-messages.ts";
import { setOutput } from "./set-output.ts";
import { spawnAgents } from "./spawn-agents.ts";
import { suggestFollowups } from "./suggest-followups.ts";
import { taskCompleted } from "./task-completed.ts";
import { updatePlan } from "./update-plan.ts";
import { watch } from "./watch.ts";

const BUILT_IN: readonly AgentTool[] = [
  ...WORKSPACE_TOOLS,
  shell,
  spawnAgents,
  askUser,
  updatePlan,
  recall,
  watch,
  forge,
  forgeWrite,
];

/** Rarely needed, and so offered only to an agent that lists them. */
const ON_REQUEST = [getCwd, lookupAgentInfo, taskCompleted, setOutput, setMessages, suggestFollowups];

/** Tools that a turn has only while a setting or an extension provides them. */
const SOMETIMES = ["web_search"];

export function isToolName(name: string): boolean {
  const real = realName(name);
  return ["batch", ...SOMETIMES].includes(real) || [...BUILT_IN, ...ON_REQUEST].some((tool) => tool.name === real);
}

/** Whether a profile leaves a tool on. `name` is its real one; the profile may use aliases. */
export function allows(profile: AgentProfile, name: string, partOf = name): boolean {
  const isAmong = (names: string[]): boolean => names.some((each) => [name, partOf].includes(realName(each)));
  return (!profile.agent || isAmong(profile.agent.toolNames)) && !isAmong(disabledTools(profile));
}

/** Whoever switches off commands, or both ways to write a file, does not mean to leave another way. */
function disabledTools({ disableTools = [] }: AgentProfile): string[] {
  const names = disableTools.map(realName);
  if (names.includes("bash")) names.push("shell", "forge_write");
  if (names.includes("edit_file") && names.includes("write_file")) names.push("apply_patch");
  return names;
}

/** The tools of a session, by their real names. A client's tool takes the place of a built-in one of the same name. */
export function toolboxFor(
  profile: AgentProfile,
  callClient: CallClient,
  switchedOn: AgentTool[] = [],
): Map<string, AgentTool> {
  const { agent, clientTools = [], disableTools = [] } = profile;
  const listed = agent?.toolNames.map(realName) ?? [];
  const offered = [...BUILT_IN, ...(agent ? ON_REQUEST : []), ...switchedOn]
    .filter(({ name, partOf }) => allows(profile, name, partOf))
    .map((tool) => (tool.partOf && listed.includes(tool.name) ? { ...tool, partOf: undefined } : tool));
  const own = clientTools
    .filter(({ name }) => !disableTools.includes(name))
    .map((definition) => clientTool(definition, callClient));
  const tools = new Map([...offered, ...own].map((tool) => [tool.name, tool]));
  if (allows(profile, "batch") && !tools.has("batch")) {
    tools.set("batch", batchTool([...tools.values()].filter(({ partOf }) => partOf)));
  }
  return tools;
}

/** The real names of a profile's tools. An alias is never among them, so it cannot carry a right of its own. */
export function toolNamesOf(profile: AgentProfile): string[] {
  const sometimes = SOMETIMES.filter((name) => allows(profile, name));
  return [...toolboxFor(profile, () => Promise.reject()).keys(), ...sometimes];
}

/** The tools that have a definition of their own in requests, each under the names that the agent lists it by. */
export function specsOf(tools: ReadonlyMap<string, AgentTool>, agent?: AgentDefinition): ToolSpec[] {
  const listed = [...new Set(agent?.toolNames)];
  return [...tools.values()]
    .filter(({ partOf }) => !partOf)
    .flatMap((tool) => {
      const names = listed.filter((name) => (tools.has(name) ? name : realName(name)) === tool.name);
      return (names.length > 0 ? names : [tool.name]).map((name) => ({
        name,
        description: tool.description,
        inputSchema: name === tool.name ? tool.inputSchema() : schemaAs(name, tool.inputSchema()),
      }));
    });
}

/** The tools that a profile could switch on. They can be described, and not run. */
export function possibleTools({ clientTools }: AgentProfile): Map<string, AgentTool> {
  return toolboxFor({ clientTools }, () => Promise.reject());
}

/** A misspelt name in `disableTools` would otherwise leave that tool on without a word. */
export function checkProfile(profile: AgentProfile): void {
  let names: string[];
  try {
    names = [...possibleTools(profile).keys()];
  } catch (error) {
    throw new HearthError("InvalidParams", `A tool's inputSchema cannot be used: ${messageOf(error)}`);
  }
  const named = [...(profile.disableTools ?? []), ...Object.keys(profile.describeTools ?? {})];
  const unknown = named.find((name) => !names.includes(name) && !isToolName(name));
  if (unknown)
    throw new HearthError("InvalidParams", `There is no tool ${unknown}. The tools are: ${names.join(", ")}.`);
}
