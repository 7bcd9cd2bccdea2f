import { jsonUsage } from "../../tools/colon-form.ts";
import type { Project } from "../../tools/project.ts";
import { bash } from "../../tools/shell/bash.ts";
import { type Briefing, briefing } from "../agent/prompt/briefing.ts";
import type { AgentTool } from "../agent/tools/agent-tool.ts";
import { customOpsOf } from "../ops/runner.ts";

/** Adds the custom ops to a session's tools. They come and go, so a briefing describes them and no definition does. */
export function offerCustomOps(project: Project, tools: Map<string, AgentTool>): Briefing {
  const mayRunCommands = tools.get("bash") === bash;
  const offered = customOpsOf(project).filter(
    ({ name, level }) => tools.has("batch") && !tools.has(name) && (mayRunCommands || level === "read"),
  );
  for (const op of offered) tools.set(op.name, op);
  const lines = offered.map((op) => `${jsonUsage(op, true)}: ${op.description}`);
  const text = [lines.length > 0 && "Here, batch also takes:", ...lines, project.whyHeldBack].filter(Boolean);
  return briefing("configured commands", text.join("\n"), project.whyHeldBack);
}
