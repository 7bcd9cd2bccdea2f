import * as z from "zod";
import { LIMITS } from "../../../protocol/limits.ts";
import { head, oneLine, plural } from "../../../protocol/text.ts";
import { fairShare } from "../../../tools/budget.ts";
import { defineTool, ToolError, type ToolOutput } from "../../../tools/tool.ts";
import { BUILT_IN_AGENTS } from "../prompt/built-in-agents.ts";
import type { AgentTool, Report } from "./agent-tool.ts";

export const spawnAgents: AgentTool = defineTool({
  name: "spawn_agents",
  description:
    "Hand tasks to sub-agents, which work in parallel and report back. Each knows only its prompt, unless " +
    "include_context gives it this conversation too. It pays for wide searches and independent parts; do small things " +
    `yourself, and let no two edit one file.${BUILT_IN_AGENTS.map(({ id, description }) => `\n${id}: ${description}`).join("")}`,
  // What the sub-agents do goes through the gate by itself.
  level: "read",
  runsAlone: true,
  isRepeatable: true,
  input: z.strictObject({
    tasks: z
      .array(
        z.strictObject({
          agent: z.string(),
          prompt: z.string().regex(/\S/),
          include_context: z.boolean().optional(),
          worktree: z.boolean().optional().describe("Work apart, on a new branch from HEAD"),
        }),
      )
      .min(1)
      .max(LIMITS.agentsAtOnce),
  }),
  async prepare({ tasks }, { agents, delegate, budget, sandbox, past }) {
    const spawnable = [...(await agents()).values()].filter(({ canBeSpawned }) => canBeSpawned);
    const resolved = tasks.map(
      ({ agent: id, prompt, include_context: includesContext = false, worktree: hasWorktree }) => {
        const agent = spawnable.find((each) => each.id === id);
        const earlier = !agent && id.length >= 8 && past.taskOf(id);
        // Rules know a sub-agent that goes on by its kind, as they know a new one.
        if (earlier)
          return { subAgentId: earlier.childSessionId, kind: earlier.agent, prompt, includesContext, hasWorktree };
        if (!agent)
          throw new ToolError(`${id} cannot be spawned. These can: ${spawnable.map((each) => each.id).join(", ")}.`);
        return { agent, kind: agent.id, prompt, includesContext, hasWorktree };
      },
    );
    return {
      summary: tasks.length > 1 ? plural(tasks.length, "sub-agent") : (resolved[0]?.kind ?? ""),
      askAs: {
        tool: "spawn_agents",
        tools: ["spawn_agents", ...resolved.map(({ kind }) => `spawn_agents:${kind}`)],
        summary: `spawn ${resolved.map(({ kind }) => kind).join(", ")}`,
      },
      // Making a worktree runs hooks and the project's set-up, and so does committing there.
      ...(tasks.some(({ worktree }) => worktree) && {
        level: "exec",
        command: "git worktree add && git commit",
        sandboxed: sandbox !== undefined,
      }),
      execute: async () => combined(await delegate(resolved), tasks, budget),
    };
  },
});

function combined(reports: Report[], tasks: { worktree?: boolean }[], budget: number): ToolOutput {
  const share = fairShare(
    reports.map(({ text }) => text.length),
    budget - 280 * reports.length,
  );
  const sections = reports.map(({ agent, sessionId, ok, text }, index) => {
    const cut =
      text.length > share ? `\n[${text.length - share} more characters were cut. Ask for a shorter report.]` : "";
    const again = `[To prompt it again, give agent: "${sessionId.slice(0, 8)}"${tasks[index]?.worktree ? ", worktree: true" : ""}.]`;
    return `--- ${agent} --- ${ok ? "ok" : "failed"}\n${head(text, share)}${cut}\n${again}`;
  });
  const failed = reports.filter(({ ok }) => !ok).length;
  const output = {
    ok: failed < reports.length,
    text: sections.join("\n"),
    details: { counts: { passed: reports.length - failed, failed } },
  };
  if (reports.length === 1) return { ...output, outcome: reports[0]?.text };
  const calls = reports.map(({ agent, ok, text, ms }) => ({ ok, summary: agent, outcome: oneLine(text, 200), ms }));
  return { ...output, outcome: failed > 0 ? `${failed} failed` : "", calls };
}
