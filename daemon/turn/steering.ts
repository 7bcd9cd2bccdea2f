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
  refusalOf: (prompt: Prompt) => Promise<string | undefined>,
): Pick<TurnContext, "hasSteering" | "takeSteering"> {
  const waiting = () => prompts.queued(sessionId).filter((queued) => queued.turnId === turnId);
  return {
    hasSteering: () => waiting().length > 0,
    async takeSteering() {
      for (const { id } of waiting()) {
        const steer = prompts.get(sessionId, id);
        const reason = await refusalOf(steer);
        // It may have been withdrawn while a hook ran.
        if (!waiting().some((each) => each.id === id)) continue;
        if (!reason) transcript.appendAs(steer.by, userMessage(steer, turnId));
        else
          transcript.append(
            { type: "notice", level: "warning", text: reason },
            { type: "turn.ended", turnId: id, status: "cancelled", reason },
          );
      }
    },
  };
}
