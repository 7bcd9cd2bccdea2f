import { plural } from "../../protocol/text.ts";
import { TurnStopped } from "../log/ending.ts";
import type { ModelRequest, Reply } from "../providers/common/provider.ts";
import { remindOnce, repliesIn } from "./checks/this-turn.ts";
import type { Window } from "./compaction/window.ts";
import type { TurnContext } from "./context.ts";
import { growingHistory } from "./history/growing.ts";
import { keepsRawSchemas } from "./model/ask.ts";
import { keepImagesWithinLimit } from "./model/image-limit.ts";
import { askForOutput } from "./output.ts";

/** How many replies ahead of `maxIterations` the model hears of it, at most. */
const MOST_NOTICE = 10;

export async function buildRequest(turn: TurnContext, window: Window, last: Reply | undefined): Promise<ModelRequest> {
  const { transcript, binding, prefix, settings } = turn;
  await window.makeRoom();
  const left = settings.maxIterations - repliesIn(turn).length;
  if (left <= 0) {
    const reason = `Stopped after ${plural(settings.maxIterations, "request")} (maxIterations). Prompt again to go on.`;
    throw new TurnStopped(reason, "maxIterations");
  }

  // A paused reply goes on only if nothing is said in between.
  if (last?.stop !== "pause") {
    await turn.takeNews();
    warnOfLimit(turn, left);
  }
  await turn.takeSteering();
  askForOutput(turn);
  keepImagesWithinLimit(turn);

  const maxTokens = Math.min(settings.maxTokens, await window.roomForReply());
  return {
    purpose: "reply",
    prefix,
    messages: growingHistory(transcript, binding),
    settings: { ...settings, maxTokens },
    rawSchemas: keepsRawSchemas(turn),
  };
}

function warnOfLimit(turn: TurnContext, left: number): void {
  const { maxIterations } = turn.settings;
  if (left > Math.min(MOST_NOTICE, Math.ceil(maxIterations / 5)) || left === maxIterations) return;
  const text = `This turn is stopped after ${plural(left, "more reply", "more replies")}. Finish, or say what is done and what is left.`;
  remindOnce(turn, "iteration limit", text);
}
