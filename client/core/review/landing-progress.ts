import type { LandingStep } from "../../../protocol/content/worktree.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import type { SessionView } from "../view/view.ts";

/** One landing, as far as a view's history has it. */
export interface LandingProgress {
  landingId: string;
  /** Absent if the landing began before the view's first event. */
  start?: EventOf<"landing.queued">;
  /** In order. A step comes again after a fix, or if the base has moved. */
  steps: { step: LandingStep; text: string; seq: number }[];
  end?: EventOf<"landing.ended">;
}

/** The landing under way, or else the last one, until the session's next turn. The view must keep its history. */
export function landingProgress({ landing, landingOutcome: end, history }: SessionView): LandingProgress | undefined {
  const landingId = (landing ?? end)?.landingId;
  if (!landingId) return undefined;
  const progress: LandingProgress = { landingId, steps: [], end };
  for (const entry of history?.entries ?? []) {
    if (!("landingId" in entry) || entry.landingId !== landingId) continue;
    if (entry.type === "landing.queued") progress.start ??= entry;
    else if (entry.type === "landing.progressed") progress.steps.push(entry);
  }
  return progress;
}
