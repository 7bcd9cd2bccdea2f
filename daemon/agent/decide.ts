import type { Ending } from "../log/ending.ts";
import { stopped } from "../log/ending.ts";
import type { Reply } from "../providers/common/provider.ts";
import type { TurnContext } from "./context.ts";
import { isFinished, lacksOutput, remindOfOutput } from "./output.ts";
import { repliesIn } from "./request.ts";

/** `go on` asks the model again, an ending stops the turn, and nothing leaves the choice to the next check. */
export type Verdict = "go on" | Ending | undefined;
type Check = (turn: TurnContext, reply: Reply | undefined) => Verdict | Promise<Verdict>;

/** What may keep a turn from completing when the model would stop, in order. */
const CHECKS: readonly Check[] = [steering, cutReply, missingOutput, silence];

/** Returns how the turn ends, or nothing if it goes on. Without a reply, the turn is being taken up. */
export async function decide(turn: TurnContext, reply: Reply | undefined): Promise<Ending | undefined> {
  turn.signal.throwIfAborted();
  if (!wouldStop(turn, reply)) return undefined;
  for (const check of CHECKS) {
    const verdict = await check(turn, reply);
    if (verdict) return verdict === "go on" ? undefined : verdict;
  }
  return { status: "completed" };
}

function wouldStop(turn: TurnContext, reply: Reply | undefined): boolean {
  if (!reply || hasCalls(reply)) return isFinished(turn);
  return reply.stop !== "pause" && reply.stop !== "context";
}

function hasCalls({ blocks }: Reply): boolean {
  return blocks.some(({ type }) => type === "tool_call");
}

function steering(turn: TurnContext): Verdict {
  return turn.hasSteering() ? "go on" : undefined;
}

function cutReply(_turn: TurnContext, reply: Reply | undefined): Verdict {
  if (reply?.stop !== "length" || hasCalls(reply)) return undefined;
  return stopped("The reply was cut at the output limit. Ask the model to go on, or raise maxTokens.", "maxTokens");
}

function missingOutput(turn: TurnContext): Verdict {
  if (!lacksOutput(turn)) return undefined;
  if (remindOfOutput(turn)) return "go on";
  return { status: "failed", reason: "The model gave no output that fits the schema, though reminded." };
}

/** After tool calls a model may have nothing to add. As the whole of a turn, silence is no answer. */
function silence(turn: TurnContext, reply: Reply | undefined): Verdict {
  if (!reply || hasCalls(reply) || repliesIn(turn).length > 1) return undefined;
  const hasText = reply.blocks.some((block) => block.type === "text" && block.text.trim());
  return hasText ? undefined : stopped("The model's reply was empty. Prompt again, or choose another model.");
}
