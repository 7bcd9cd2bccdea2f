import * as z from "zod";
import { PlanStep } from "../../../protocol/content/event-parts.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { AgentTool } from "./agent-tool.ts";

export const updatePlan: AgentTool = defineTool({
  name: "update_plan",
  description: "Show the user your plan for a task of several steps. Send all of it again as steps start and finish.",
  level: "read",
  input: z.strictObject({ plan: z.array(PlanStep).min(1).max(50) }),
  prepare: ({ plan }, { record }) => ({
    summary: "plan",
    execute() {
      record({ type: "plan.updated", steps: plan });
      const done = plan.filter(({ status }) => status === "completed").length;
      return { text: "The plan is shown.", outcome: `${done} of ${plan.length} done` };
    },
  }),
});
