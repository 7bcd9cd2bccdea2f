import type { EventBody } from "../../protocol/events/events.ts";
import { asData, codeBlock, oneLine } from "../../protocol/text.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import type { Transcript } from "../log/transcript.ts";

const TOPIC = "undo";
const MOST_NAMED = 30;

/**
 * Tells the model where an undo, a review or a landing has set the files and the conversation apart. It is worked out from the transcript,
 * so a notice that a later rewind removes is given again if it still matters.
 */
export function undoNews(transcript: Transcript): EventBody[] {
  const told = transcript.last("context.added", ({ topic }) => topic === TOPIC)?.seq ?? 0;
  const untold = transcript.all("session.undone").filter(({ seq, by }) => seq > told && by !== DAEMON_NAME);
  const prompts = transcript.all("user.message");
  const lines = untold.flatMap(({ what, turnIds, files }) => {
    if (what === "conversation") {
      return "The user removed later turns from this conversation. Any changes that they made to files may remain.";
    }
    const prompt = prompts.find(({ turnId }) => turnIds.includes(turnId));
    if (!prompt || files.length === 0) return [];
    const named = files.slice(0, MOST_NAMED).join(", ") + (files.length > MOST_NAMED ? " and more" : "");
    return `The user took back your changes to ${named}, from the prompt "${oneLine(prompt.text, 80)}" on.`;
  });
  const putBack = new Set(transcript.all("session.undone").flatMap(({ turnIds }) => turnIds));
  for (const { seq, revertId, diff } of transcript.all("review.reverted")) {
    if (seq > told && !putBack.has(revertId))
      lines.push(`In review, the user reverted these changes of yours:\n${codeBlock(asData(diff), "diff")}`);
  }
  for (const { seq, cause, branch } of transcript.all("worktree.removed")) {
    const fate = cause === "landed" ? "has landed on its base branch" : "was discarded by the user";
    if (seq > told) lines.push(`Your work on ${branch} ${fate}, and its worktree was removed.`);
  }
  if (lines.length === 0) return [];
  const text = [...new Set(lines), "Read files again before relying on them, and redo nothing unless asked."].join(
    "\n",
  );
  return [{ type: "context.added", topic: TOPIC, text }];
}
