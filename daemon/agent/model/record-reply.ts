import type { EventBody } from "../../../protocol/events/events.ts";
import { failure } from "../../../tools/results.ts";
import type { Reply } from "../../providers/common/provider.ts";
import { newId } from "../../store/sqlite/ids.ts";
import { resultsOf } from "../history/results.ts";
import type { ModelContext } from "./ask.ts";

const CUT_CALL =
  "Not run: your reply reached the output limit in the middle of this call's input. " +
  "Split the work: write a first part, then add the rest in further, smaller calls.";
const SAFE_CALL_ID = /^[\w-]{1,40}$/;

/** Logs a reply. A call that was cut gets its result in the same commit, so that nothing can ever run it. */
export function recordReply(reply: Reply, { turnId, transcript, binding }: ModelContext): void {
  const used = new Set<string>();
  const isUsed = (id: string): boolean => used.has(id) || resultsOf(transcript).byCall.has(id);
  const results: EventBody[] = [];
  const blocks = reply.blocks.map((block) => {
    if (block.type !== "tool_call") return block;
    // Results and approvals are bound to this id, and some servers reuse theirs or give one that others reject.
    const id = SAFE_CALL_ID.test(block.id) && !isUsed(block.id) ? block.id : `call_${newId()}`;
    used.add(id);
    if (block.id === reply.cutCallId) {
      results.push({ type: "tool.finished", turnId, callId: id, tool: block.name, ...failure(block.name, CUT_CALL) });
    }
    return { ...block, id };
  });
  const { model, usage, contextTokens, container } = reply;
  transcript.append(
    { type: "assistant.message", turnId, model, binding, blocks, usage, contextTokens, container },
    ...results,
    ...(reply.warnings ?? []).map((text): EventBody => ({ type: "notice", level: "warning", text })),
  );
}
