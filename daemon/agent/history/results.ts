import type { EventOf } from "../../../protocol/events/events.ts";
import { memo } from "../../../protocol/memo.ts";
import type { Transcript } from "../../log/transcript.ts";

type Result = EventOf<"tool.finished">;

/** All the results in a session's log. No rewind removes one. */
interface Results {
  byCall: Map<string, Result>;
  lastBySummary: Map<string, Result>;
  images: number;
  count: number;
}

const knownFrom = memo(
  (_first: object): Results => ({ byCall: new Map(), lastBySummary: new Map(), images: 0, count: 0 }),
);

/** Costs only what is new since the last call. */
export function resultsOf(transcript: Transcript): Readonly<Results> {
  const known = knownFrom(transcript.events[0] ?? transcript);
  for (const result of transcript.all("tool.finished").slice(known.count)) {
    known.byCall.set(result.callId, result);
    known.lastBySummary.set(result.summary, result);
    known.images += result.images?.length ?? 0;
    known.count++;
  }
  return known;
}
