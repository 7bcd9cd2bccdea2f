import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { Transcript } from "../../log/transcript.ts";
import { resultsOf } from "./results.ts";

type Result = EventOf<"tool.finished">;

/** The results that a request holds whole so far, by `originalOf`. */
export type Shown = { has(original: string): boolean; add(original: string): unknown };

/** A shorter result is hardly longer than what would stand in for it. */
export const SHORTEST_REPLACED = 500;

/** The calls whose results have given way to stubs. */
export function prunedCalls(events: readonly SessionEvent[]): Set<string> {
  return new Set(events.flatMap((event) => (event.type === "history.pruned" ? event.callIds : [])));
}

/** Names a result together with all its repeats. */
export function originalOf({ callId, sameAs }: Result): string {
  return sameAs ?? callId;
}

/** For a read that gave just what the last such read gave, the call that gave it first. */
export function repeatedRead(
  transcript: Transcript,
  { tool, ok, summary, text }: Pick<Result, "tool" | "ok" | "summary" | "text">,
): string | undefined {
  if (tool !== "read_file" || !ok || text.length < SHORTEST_REPLACED) return undefined;
  const last = resultsOf(transcript).lastBySummary.get(summary);
  return last?.text === text ? originalOf(last) : undefined;
}

/**
 * Gives each result as a request holds it, and must be called in the request's order. A repeat is shortened only after
 * a whole copy, so it shows in full once that copy is gone. A stub goes by call id, since a fork numbers events anew.
 */
export function shortener(events: readonly SessionEvent[], shown: Shown): (result: Result) => Result {
  const pruned = prunedCalls(events);
  return (result) => {
    if (pruned.has(result.callId)) {
      return { ...result, images: undefined, text: `[Old result left out. recall query "${result.callId}" shows it.]` };
    }
    if (shown.has(originalOf(result))) return { ...result, text: "[Unchanged since you last read it, above.]" };
    shown.add(originalOf(result));
    return result;
  };
}
