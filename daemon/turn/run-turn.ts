import { messageOf } from "../../protocol/errors.ts";
import { compact } from "../agent/compaction/compact.ts";
import type { TurnContext } from "../agent/context.ts";
import { runLoop } from "../agent/loop.ts";
import type { Ending } from "../log/ending.ts";
import { endingOf, stopped } from "../log/ending.ts";
import { buildContext } from "./context.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";

export async function runTurn(services: TurnServices, turn: ScheduledTurn): Promise<Ending> {
  if (turn.prompt.review) return (await import("./review.ts")).runReview(services, turn);
  const { sessionId, prompt, caller, signal } = turn;
  const worktree = services.store.worktrees.of(sessionId);
  if (worktree?.kind === "task" && worktree.state === "open")
    await (await import("../worktrees/create.ts")).nameAfter(services, worktree, prompt.text, { caller, signal });
  const context = await buildContext(services, turn);
  try {
    return await (turn.prompt.compact ? runCompaction(context, turn.prompt.text) : runWithHooks(context));
  } finally {
    await context.close();
  }
}

/** The `turnEnd` hooks run inside the turn, so that whoever follows the turn hears of a hook's failure. */
async function runWithHooks(context: TurnContext): Promise<Ending> {
  for (;;) {
    const ending = await runLoop(context).catch(async (error: unknown) => {
      if (!context.signal.aborted) await context.onEnding(endingOf(error, messageOf(error)));
      throw error;
    });
    await context.onEnding(ending);
    // A prompt may have joined the turn while a hook ran.
    if (ending.status !== "completed" || !context.hasSteering()) return ending;
  }
}

async function runCompaction(context: TurnContext, focus: string): Promise<Ending> {
  const isDone = await compact(context, "requested", { focus });
  return isDone ? { status: "completed" } : stopped("There is nothing to compact.");
}
