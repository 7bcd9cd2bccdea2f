import { relative } from "node:path";
import type { ChangedFile } from "../../protocol/content/goal.ts";
import { realPathOf } from "../../tools/folder.ts";
import type { TurnRef } from "../log/family.ts";
import type { Store } from "../store/store.ts";
import { changeOf } from "../undo/plan.ts";

export interface TurnChanges {
  files: (ChangedFile & { version: string | null })[];
  /** How many commands ran whose changes are not in the journal. */
  unknown: number;
}

/** What a turn and its sub-agents have changed in the end, by the journal. */
export function changesOf({ journal, sessions }: Store, { sessionId, turnId }: TurnRef): TurnChanges {
  const root = rootOf(sessions.get(sessionId).cwd);
  const sets = journal.standingOf(sessionId, turnId);
  const net = new Map<string, { before: string | null; after: string | null }>();
  for (const { real, before, after } of sets.flatMap(({ id }) => journal.changes(id)))
    net.set(real, { before, ...net.get(real), after });
  const files = [...net]
    .filter(([, { before, after }]) => before !== after)
    .map(([real, { before, after }]) => ({
      path: relative(root, real).replaceAll("\\", "/"),
      change: changeOf(before, after),
      version: after,
    }));
  return {
    files: files.sort((left, right) => (left.path < right.path ? -1 : 1)),
    unknown: sets.filter(({ gap, state }) => gap !== null || state === "evicted").length,
  };
}

/** A turn has to end even if its folder can no longer be reached. */
function rootOf(cwd: string): string {
  try {
    return realPathOf(cwd);
  } catch {
    return cwd;
  }
}
