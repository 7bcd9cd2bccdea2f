import type { JsonObject } from "../../protocol/content/content.ts";
import type { ToolSpec } from "../../protocol/content/prefix.ts";
import type { Env } from "../../protocol/environment.ts";
import { serversOf, startupOf } from "../../tools/language/servers.ts";
import type { Project } from "../../tools/project.ts";
import type { Recipe } from "../agent/prompt/prefix.ts";
import type { AgentTool } from "../agent/tools/agent-tool.ts";
import { batchTool } from "../agent/tools/batch.ts";
import { specsOf } from "../agent/tools/toolbox.ts";

/** Limits that a model seldom meets. Validation names them when it does. */
const UNSAID = ["minLength", "maxLength", "minItems", "default"];

/** These work only where another tool does. */
const NEEDS: Record<string, string> = { rename: "code", forge_write: "forge" };

interface Means {
  project: Project;
  env: Env;
  hasMcpServers: boolean;
  hasForge(): boolean;
  isAttended: boolean;
}

/**
 * The tools that cannot work, and so are left out of the prefix. `before` is the session's recipe so far: a tool that
 * was offered once stays, so that a prefix changes only to gain one.
 */
export function idleTools(tools: ReadonlyMap<string, AgentTool>, means: Means, before?: Recipe): string[] {
  const { project, env } = means;
  const canWork = {
    ask_user: () => means.isAttended,
    code: () => serversOf(project).some((server) => typeof startupOf(server, project, { env }) !== "string"),
    mcp: () => means.hasMcpServers,
    forge: means.hasForge,
  };
  return Object.entries(canWork)
    .filter(([name]) => tools.has(name) && !tools.get(name)?.fromClient)
    .filter(([name, works]) => (!before || before.idle?.includes(name)) && !works())
    .map(([name]) => name);
}

/** The definitions that go into a prefix. An idle tool can still be called, and then says what it lacks. */
export function offeredSpecs(tools: ReadonlyMap<string, AgentTool>, { idle = [], profile }: Recipe): ToolSpec[] {
  const isIdle = ({ name, partOf = name }: AgentTool): boolean =>
    idle.includes(name) || idle.includes(partOf) || idle.includes(NEEDS[name] ?? name);
  const offered = new Map<string, AgentTool>();
  for (const [name, tool] of tools) {
    if (tool.fromClient) offered.set(name, tool);
    else if (isIdle(tool)) continue;
    else {
      const inner = (): AgentTool[] =>
        [...tools.values()].filter((each) => each.partOf && !each.isCustom && !isIdle(each));
      const described = name === "batch" ? batchTool(inner()) : tool;
      offered.set(name, { ...described, inputSchema: () => lean(tool.inputSchema()) });
    }
  }
  return specsOf(offered, profile.agent);
}

function lean(schema: JsonObject): JsonObject {
  const kept = Object.entries(schema)
    .filter(([key, value]) => !UNSAID.includes(key) && !(key === "minimum" && Number(value) <= 1))
    .map(([key, value]) => {
      if (key === "items") return [key, lean(Object(value))];
      if (key !== "properties") return [key, value];
      const fields = Object.entries<JsonObject>(Object(value));
      return [key, Object.fromEntries(fields.map(([name, field]) => [name, lean(field)]))];
    });
  return Object.fromEntries(kept);
}
