import type { ToolCall } from "../../protocol/content/content.ts";
import type { ToolRuntime } from "../../tools/runner/runtime.ts";
import { DEFAULT_BUDGET, runStage } from "../../tools/runner/stage.ts";
import { ToolError } from "../../tools/tool.ts";
import { EarlyReads, type StreamedCall } from "../agent/model/early-reads.ts";
import type { AgentHost } from "../agent/tools/agent-tool.ts";
import { realCall } from "../agent/tools/aliases.ts";
import type { Policy } from "./policy.ts";

/** These look at the folder and do nothing else. */
const LOOKING = new Set(["read_file", "list_dir", "glob", "grep", "map", "git"]);

interface Parts {
  runtimeFor(call: StreamedCall): ToolRuntime<AgentHost>;
  tools: ToolRuntime<AgentHost>["tools"];
  cwd: string;
  policy: Policy;
  hasToolHooks(): boolean;
  resultRoom: number;
}

/** Connects a turn's early reads to its folder and its rules. */
export function connectEarlyReads({ runtimeFor, tools, cwd, policy, hasToolHooks, resultRoom }: Parts): EarlyReads {
  const meant = ({ name, input }: StreamedCall): ToolCall => realCall({ tool: name, input }, tools, cwd);
  const isRead = (call: StreamedCall): boolean => {
    const tool = tools.get(meant(call).tool);
    return tool?.level === "read" && tool.isRepeatable === true && LOOKING.has(tool.name);
  };
  return new EarlyReads(isRead, async (call) => {
    if (hasToolHooks()) return undefined;
    const { host, commit, requireWritable } = runtimeFor(call);
    const rules = policy.rules(host.folder);
    const seen = new Map<string, string>();
    const later = async (): Promise<never> => {
      throw new ToolError("This call waits for its turn.");
    };
    const runtime: ToolRuntime<AgentHost> = {
      ...{ tools, commit, requireWritable },
      host: { ...host, seen: { get: (real) => host.seen.get(real), set: (real, version) => seen.set(real, version) } },
      authorize: later,
      screen: () => ({
        restrictionOn: rules.restrictionOn,
        async authorize(action) {
          if (action.outside.length > 0 || action.consent || (await rules.objection(action))) await later();
        },
      }),
    };
    const [result] = await runStage([meant(call)], runtime, Math.min(DEFAULT_BUDGET, resultRoom));
    const adopt = (): boolean => {
      if (hasToolHooks() || !policy.rules(host.folder).restrictsAs(rules)) return false;
      for (const [real, version] of seen) host.seen.set(real, version);
      return true;
    };
    return result?.ok ? { result, adopt } : undefined;
  });
}
