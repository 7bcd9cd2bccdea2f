import { chmodSync } from "node:fs";
import { isSwitchedOn } from "../../protocol/environment.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { FilesUndone } from "../../protocol/methods/methods.ts";
import { sweep } from "../../tools/changes/disk.ts";
import type { Journal, Writer } from "../../tools/changes/writer.ts";
import { sameBytes } from "../../tools/file-change.ts";
import { Folder } from "../../tools/folder.ts";
import type { Config } from "../config/config.ts";
import type { Caller } from "../log/caller.ts";
import type { StandingSet } from "../store/journal/journal.ts";
import type { Store } from "../store/store.ts";
import { planUndo, type Reversal, skippedIn } from "./plan.ts";
import { diffOf } from "./thread.ts";

export interface UndoServices {
  store: Store;
  config: Config;
  writer: Writer;
}

export interface FileUndo {
  cwd: string;
  caller: Caller;
  sessionId?: string;
  sets: StandingSet[];
  dryRun: boolean | undefined;
  /** Called last thing before any file is written. It throws if the sets are no longer the ones to undo. */
  confirm(): void;
  /** Runs `keep` in a transaction, with whatever else must hold exactly if the undo does. */
  record(keep: () => void, files: string[]): void;
}

/** Takes change sets back, all or none, as one more change set. */
export async function undoFiles({ store, writer, config }: UndoServices, undo: FileUndo): Promise<FilesUndone> {
  const { cwd, caller, sessionId, sets } = undo;
  const reversals = await planUndo(store.journal, sets, new Folder(cwd, undefined));
  const changes = reversals.filter(({ before, after }) => !sameBytes(before, after));
  const files = reversals
    .filter(({ before, after, mode }) => mode !== undefined || !sameBytes(before, after))
    .map(({ place }) => place.shown);
  const result = { files, diff: await diffOf(changes), skipped: skippedIn(sets) };
  if (undo.dryRun) return result;
  if (files.length > 0 && isSwitchedOn(caller.env.HEARTH_READ_ONLY)) {
    throw new HearthError("Forbidden", "HEARTH_READ_ONLY is set, and undo is not read-only.");
  }

  const megabytes = config.resolve({ env: caller.env }).settings.journalMegabytes;
  const journal: Journal = {
    confirm: undo.confirm,
    begin(entries) {
      const record = store.journal.for({ folder: cwd, sessionId, kind: "undo", megabytes }).begin(entries);
      const keep = (): void => {
        for (const { id, state } of sets) if (state === "applied") store.journal.mark(id, "undone");
        record.keep();
      };
      return { ...record, keep: () => undo.record(keep, files) };
    },
  };
  try {
    await store.journal.storeAhead(changes);
    await writer.commit(changes, journal);
  } catch (error) {
    throw error instanceof HearthError ? error : new HearthError("Conflict", `The undo failed: ${messageOf(error)}`);
  }
  return { ...result, skipped: [...result.skipped, ...reversals.toReversed().flatMap(tidy)] };
}

/** The writer leaves modes and folders as they are. Returns what went wrong. */
function tidy({ place, after, mode, madeFolder }: Reversal): string[] {
  try {
    if (mode !== undefined) chmodSync(place.real, mode & 0o7777);
    if (after === null) sweep(place.real, madeFolder);
    return [];
  } catch (error) {
    return [`The mode or folder of ${place.shown}: ${messageOf(error)}`];
  }
}

/** Whether the set changed files, or may have. */
export function touchedFiles({ state, files, gap }: StandingSet): boolean {
  return state !== "stuck" && (state === "evicted" || files > 0 || gap !== null);
}

/** Takes back the last request with no session that changed files in the folder. */
export function undoBatch(services: UndoServices, cwd: string, caller: Caller, dryRun?: boolean): Promise<FilesUndone> {
  const { store } = services;
  const latest = (): StandingSet[] => {
    const standing = store.journal.standingIn(cwd);
    const last = standing.findLast(touchedFiles);
    return standing.filter(({ turnId }) => turnId === last?.turnId);
  };
  const sets = latest();
  if (sets.length === 0) throw new HearthError("NotFound", `No batch has left changes to undo in ${cwd}.`);
  const confirm = (): void => {
    if (JSON.stringify(latest()) === JSON.stringify(sets)) return;
    throw new HearthError("Busy", "Another batch or undo came in between. Nothing was undone; try again.");
  };
  return undoFiles(services, { cwd, caller, sets, dryRun, confirm, record: (keep) => store.transaction(keep) });
}
