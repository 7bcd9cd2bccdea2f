import type { EventOf } from "../../protocol/events/events.ts";
import { plural } from "../../protocol/text.ts";
import { TurnStopped } from "../log/ending.ts";
import type { ModelRequest, Reply } from "../providers/common/provider.ts";
import type { Window } from "./compaction/window.ts";
import type { TurnContext } from "./context.ts";
import { deriveHistory } from "./history/history.ts";
import { keepsRawSchemas } from "./model/ask.ts";
import { keepImagesWithinLimit } from "./model/image-limit.ts";
import { askForOutput } from "./output.ts";

export async function buildRequest(turn: TurnContext, window: Window, last: Reply | undefined): Promise<ModelRequest> {
  const { transcript, binding, prefix, settings } = turn;
  await window.makeRoom();
  if (repliesIn(turn).length >= settings.maxIterations) {
    const reason = `Stopped after ${plural(settings.maxIterations, "request")} (maxIterations). Prompt again to go on.`;
    throw new TurnStopped(reason, "maxIterations");
  }

  // A paused reply goes on only if nothing is said in between.
  if (last?.stop !== "pause") await turn.takeNews();
  turn.takeSteering();
  askForOutput(turn);
  keepImagesWithinLimit(turn);

  const maxTokens = Math.min(settings.maxTokens, await window.roomForReply());
  return {
    purpose: "reply",
    prefix,
    messages: deriveHistory(transcript.events, binding),
    settings: { ...settings, maxTokens },
    rawSchemas: keepsRawSchemas(turn),
  };
}

export function repliesIn({ transcript, turnId }: TurnContext): EventOf<"assistant.message">[] {
  return transcript.all("assistant.message").filter((event) => event.turnId === turnId);
}
