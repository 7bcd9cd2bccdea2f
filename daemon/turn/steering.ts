import type { EventBody } from "../../protocol/events/events.ts";
import type { TurnContext } from "../agent/context.ts";
import type { Turn } from "../log/turn.ts";
import type { Prompt } from "../store/prompts.ts";
import type { Store } from "../store/store.ts";

export function userMessage({ promptId, text, images, origin }: Prompt, turnId: string): EventBody {
  return { type: "user.message", turnId, promptId, text, images, origin };
}

/** The prompts that join a turn while it runs. */
export function steeringOf(
  { prompts }: Store,
  { sessionId, turnId, transcript }: Turn,
): Pick<TurnContext, "hasSteering" | "takeSteering"> {
  const waiting = () => prompts.queued(sessionId).filter((queued) => queued.turnId === turnId);
  return {
    hasSteering: () => waiting().length > 0,
    takeSteering() {
      for (const { id } of waiting()) {
        const steer = prompts.get(sessionId, id);
        transcript.appendAs(steer.by, userMessage(steer, turnId));
      }
    },
  };
}
