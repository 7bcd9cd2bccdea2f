import type { ToolRuntime } from "../../tools/runner/runtime.ts";
import { runStage } from "../../tools/runner/stage.ts";
import { bash, LONGEST_TIMEOUT_MS } from "../../tools/shell/bash.ts";
import type { TurnContext } from "../agent/context.ts";
import type { Turn } from "../log/turn.ts";
import type { Store } from "../store/store.ts";

/** Gives the loop the check of the turn's goal, if it has one. */
export async function connectGoal(
  store: Store,
  turn: Turn,
  checkRuntime: () => Omit<ToolRuntime, "tools">,
): Promise<Pick<TurnContext, "checkGoal">> {
  const { prompt, transcript } = turn;
  if (!prompt.until) {
    if (transcript.lastDigest("goal"))
      transcript.append({
        type: "context.added",
        topic: "goal",
        digest: "",
        text: "The earlier check no longer applies.",
      });
    return {};
  }
  const { Goal } = await import("../goals/goal.ts");
  const runtime = { ...checkRuntime(), tools: new Map([[bash.name, bash]]) };
  const goal = await Goal.open(prompt.until, {
    store,
    turn,
    host: runtime.host,
    async run(command) {
      const [result] = await runStage(
        [{ tool: bash.name, input: { command, timeout_ms: LONGEST_TIMEOUT_MS } }],
        runtime,
      );
      if (!result) throw new Error("A stage of one call gave no result.");
      return result;
    },
  });
  return { checkGoal: () => goal.check() };
}
