import { messageOf } from "../../protocol/errors.ts";
import { type Ending, type LoopParts, runLoop } from "../agent/loop.ts";
import { TurnStopped } from "../log/ending.ts";
import type { Hooks } from "../extensions/hooks.ts";

/** The loop, and then the `turnEnd` hooks. They run inside the turn, so that whoever follows it hears of a failure. */
export async function runHookedLoop(parts: LoopParts, hooks: Hooks): Promise<Ending> {
  for (;;) {
    const ending = await runLoop(parts).catch(async (error: unknown) => {
      const status = error instanceof TurnStopped ? "stopped" : "failed";
      if (!parts.signal.aborted) await hooks.turnEnded({ status, reason: messageOf(error) });
      throw error;
    });
    await hooks.turnEnded(ending);
    // A prompt may have joined the turn while a hook ran.
    if (ending.status !== "completed" || !parts.hasSteering()) return ending;
  }
}
