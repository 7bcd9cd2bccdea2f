import { ToolError } from "../../tools/tool.ts";
import { BUILT_IN_AGENTS } from "../agent/prompt/built-in-agents.ts";
import { type Ending, stopped } from "../log/ending.ts";
import { reviewBrief } from "../review/brief.ts";
import { Delegation } from "../subagents/delegation.ts";
import { modelFor } from "./model.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";

const CALL_ID = "review";

/** A turn in which only the reviewer works. Its findings become the reply, so the main agent can be asked to act on them. */
export async function runReview(services: TurnServices, turn: ScheduledTurn): Promise<Ending> {
  const { sessionId, turnId, prompt, caller, signal, transcript } = turn;
  const session = services.store.sessions.get(sessionId);
  const agent = BUILT_IN_AGENTS.find(({ id }) => id === "reviewer");
  if (!agent) throw new Error("There is no built-in reviewer.");
  try {
    const brief = await reviewBrief(services, session, prompt.review?.target, { caller, signal, session });
    if (!brief) return stopped("There are no changes to review.");
    const { settings } = await modelFor(services, turn, session);
    const delegation = new Delegation(services, turn, { settings, tools: new Map() });
    const [report] = await delegation.run([{ agent, prompt: brief, includesContext: false }], CALL_ID);
    if (!report?.ok) return { status: "failed", reason: `The reviewer did not finish. ${report?.text}` };
    const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    const blocks = [{ type: "text", text: report.text } as const];
    transcript.append({ type: "assistant.message", turnId, model: settings.model, binding: "", blocks, usage });
    return { status: "completed" };
  } catch (error) {
    if (error instanceof ToolError && !signal.aborted) return { status: "failed", reason: error.message };
    throw error;
  }
}
