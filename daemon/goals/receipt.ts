import type { ChangedFile, Receipt } from "../../protocol/content/goal.ts";
import { isInRepository } from "../config/files/project.ts";
import type { Ending } from "../log/ending.ts";
import type { TurnRef } from "../log/family.ts";
import type { Transcript } from "../log/transcript.ts";
import type { Store } from "../store/store.ts";
import { changesOf } from "./changed-files.ts";
import type { Baseline } from "./guarded-files.ts";

const MOST_LISTED = 1000;

/** How a goal went, however its turn ends. A turn with no goal has none. */
export function receiptOf(store: Store, transcript: Transcript, turn: TurnRef, ending: Ending): Receipt | undefined {
  const isOwn = (event: { turnId: string }): boolean => event.turnId === turn.turnId;
  const start = transcript.last("turn.started", isOwn);
  if (!start?.until) return undefined;
  const last = transcript.last("goal.checked", isOwn);
  const { files, unknown } = changesOf(store, turn);
  const listed = files.map(({ path, change }) => ({ path, change }));
  const baseline = store.lasting.baseline<Baseline>(turn.sessionId, turn.turnId);
  const added = unknown > 0 ? store.prompts.get(turn.sessionId, turn.turnId).settings?.addDirs : undefined;
  const outsideGit = (added ?? []).filter((folder) => !isInRepository(folder));

  // A check compares these files on disk. For what was done since the last check, there is the journal.
  const touched = (kind: keyof Baseline): ChangedFile[] => {
    const isGuarded = ({ path }: ChangedFile) => path !== "package.json" && Object.hasOwn(baseline?.[kind] ?? {}, path);
    const all = [...(last?.[kind] ?? []), ...listed.filter(isGuarded)];
    return [...new Map(all.map((file) => [file.path, file])).values()].slice(0, MOST_LISTED);
  };
  return {
    command: start.until.command,
    isMet: ending.status === "completed" && last?.ok === true,
    tries: start.until.tries,
    lastCheck: last && { ok: last.ok, attempt: last.attempt, outcome: last.outcome, output: last.output, ms: last.ms },
    files: listed.slice(0, MOST_LISTED),
    fileCount: files.length,
    isIncomplete: unknown > 0,
    ...(outsideGit.length > 0 && { outsideGit }),
    tests: touched("tests"),
    scripts: touched("scripts"),
    ms: Date.now() - start.at,
  };
}
