import { streamedText } from "../../protocol/content/reply-text.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import { middleCut } from "../../protocol/text.ts";
import { failure, failureBy } from "../../tools/results.ts";
import { Declined } from "../../tools/tool.ts";
import { changesOf } from "../goals/changed-files.ts";
import { receiptOf } from "../goals/receipt.ts";
import { stateOfCall } from "../log/call-state.ts";
import type { Ending } from "../log/ending.ts";
import type { Transcript } from "../log/transcript.ts";
import type { Store } from "../store/store.ts";

/** In characters, and above what any model writes in one reply. */
const LONGEST_REPLY = 1_000_000;

const MOST_CHANGED = 100;

const TOLD: Partial<Record<Ending["status"], string>> = {
  cancelled: "The user cancelled the turn above. Do not go on with it unless they ask.",
  interrupted: "The turn above was cut short because Hearth stopped. Check the state of things before you go on.",
};

/** The events that close a turn, however it ended: no question is left open, and no call without a result. */
export function closingEvents(
  store: Store,
  transcript: Transcript,
  { sessionId, turnId }: { sessionId: string; turnId: string },
  ending: Ending,
): EventBody[] {
  const asked = store.approvals.open(sessionId);
  const withdrawals = asked.map(
    ({ approvalId }): EventBody => ({ type: "approval.resolved", approvalId, decision: "withdrawn" }),
  );

  const results = transcript.openCalls().map(({ id: callId, name: tool }): EventBody => {
    const { begun, done, step } = stateOfCall(transcript.events, callId);
    const question = asked.find((approval) => approval.callId === callId);
    const isBatch = begun?.tool === "batch";
    const acting = question ? undefined : isBatch ? step?.summary : begun && "this";
    const lines = done.map((result) => `${result.summary}: ${result.ok ? "done" : "failed"}\n`);
    const fact = acting
      ? `Outcome unknown: the turn was ${ending.status} while ${acting} was running.`
      : `Not started${done.length > 0 ? " (the rest)" : ""}: the turn was ${ending.status} first.`;
    const summary = (begun ?? question)?.summary ?? tool;
    const told = lines.join("") + fact;
    const result = acting
      ? failureBy(summary, new Declined(told, "Check its effect before repeating it."))
      : failure(summary, told);
    return { type: "tool.finished", turnId, callId, tool, ...result };
  });

  const text = TOLD[ending.status];
  const note: EventBody[] = text ? [{ type: "context.added", topic: "turn", text }] : [];
  const denials = store.outcomes.denials(sessionId);
  const reply = transcript.last("assistant.message", (event) => event.turnId === turnId);
  const changed = changesOf(store, { sessionId, turnId }).files.map(({ path, change }) => ({ path, change }));
  return [
    ...withdrawals,
    ...results,
    ...note,
    {
      type: "turn.ended",
      turnId,
      ...ending,
      ...(denials.length > 0 && { denials }),
      reply: reply && middleCut(streamedText(reply.blocks).text, LONGEST_REPLY),
      cost: store.ledger.costOfTurn(sessionId),
      receipt: receiptOf(store, transcript, { sessionId, turnId }, ending),
      ...(changed.length > 0 && { changed: { count: changed.length, files: changed.slice(0, MOST_CHANGED) } }),
    },
  ];
}
