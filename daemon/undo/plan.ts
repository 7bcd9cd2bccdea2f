import { statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { ChangedFile } from "../../protocol/content/goal.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import { oneLine, plural } from "../../protocol/text.ts";
import { readWhole } from "../../tools/changes/overlay.ts";
import { type FileChange, sameBytes } from "../../tools/file-change.ts";
import { type Folder, type Place, realPathOf } from "../../tools/folder.ts";
import type { JournalStore, RecordedChange, StandingSet } from "../store/journal/journal.ts";
import type { Store } from "../store/store.ts";
import { Clash, takeBack } from "./merge.ts";

const MOST_COMMANDS_NAMED = 5;

/** What an undo does to one file. `mode` is set where the file's mode is put back too. */
export interface Reversal extends FileChange {
  madeFolder: string | undefined;
}

/** Works out how to take the change sets out of the files as they are now. It touches nothing. */
export async function planUndo(journal: JournalStore, sets: StandingSet[], folder: Folder): Promise<Reversal[]> {
  const reversals: Reversal[] = [];
  const clashes: string[] = [];
  for (const [real, changes] of changesByFile(journal, sets)) {
    const place = folder.placeOf(real);
    try {
      reversals.push(await reverse(journal, place, changes));
    } catch (error) {
      clashes.push(`  ${place.shown}${error instanceof Clash ? " " : ": "}${messageOf(error)}`);
    }
    await setImmediate();
  }
  if (clashes.length === 0) return reversals;
  throw new HearthError(
    "Conflict",
    `Nothing was undone, because later changes would be lost:\n${clashes.join("\n")}\n` +
      "Take those back first, by hand or by undoing the session that made them.",
  );
}

/** The net change of the sets. What others did between them is left out wherever it can be told apart. */
export async function netChanges(journal: JournalStore, sets: StandingSet[], folder: Folder): Promise<FileChange[]> {
  const net: FileChange[] = [];
  for (const [real, changes] of changesByFile(journal, sets)) {
    const after = await journal.contents.read(changes.at(-1)?.after ?? null);
    const before = await contentBefore(journal, after, changes);
    if (!sameBytes(before, after)) net.push({ place: folder.placeOf(real), before, after });
    await setImmediate();
  }
  return net;
}

/** The content without these changes or, where they cannot be told apart from later ones, from before them all. */
export function contentBefore(
  journal: JournalStore,
  now: Buffer | null,
  changes: RecordedChange[],
): Promise<Buffer | null> {
  return withoutChanges(journal, now, changes).catch((error) => {
    if (!(error instanceof Clash)) throw error;
    return journal.contents.read(changes[0]?.before ?? null);
  });
}

/** A session's change sets that have not been undone, leaving out those in a worktree that has gone since. */
export function standingHere({ journal, worktrees, events }: Store, sessionId: string): StandingSet[] {
  const removal = events.ofType(sessionId, "worktree.removed").at(-1);
  // A discarded worktree may have been restored.
  const isBack = worktrees.of(sessionId)?.state === "open";
  return journal.standingOf(sessionId).filter(({ at }) => !removal || isBack || at > removal.at);
}

export function changeOf(before: unknown, after: unknown): ChangedFile["change"] {
  if (!before) return "added";
  return after ? "changed" : "deleted";
}

/** What of the sets' work no undo can take back. */
export function skippedIn(sets: StandingSet[]): string[] {
  const commands = [...new Set(sets.flatMap(({ command }) => (command ? `\`${oneLine(command, 40)}\`` : [])))];
  const more = commands.length - MOST_COMMANDS_NAMED;
  const named = commands.slice(0, MOST_COMMANDS_NAMED).join(", ") + (more > 0 ? ` and ${plural(more, "other")}` : "");
  const beyond = `Whatever ${named} did to ignored files, to git itself or outside the repository.`;
  return [...gapsIn(sets), ...(commands.length > 0 ? [beyond] : [])];
}

/** What the sets did to files that the journal does not know. */
export function gapsIn(sets: StandingSet[]): string[] {
  const gaps = sets.flatMap(({ state, command, gap }) => {
    if (state === "stuck") return "A write that could not be taken back whole is left as it is.";
    return gap ? `\`${command}\`: ${gap}` : [];
  });
  return [...new Set(gaps)];
}

/** Each file's changes, oldest first. */
export function changesByFile(journal: JournalStore, sets: StandingSet[]): Map<string, RecordedChange[]> {
  const evicted = sets.findLast(({ state }) => state === "evicted");
  if (evicted) {
    throw new HearthError(
      "NotFound",
      `The journal no longer holds the changes of turn ${evicted.turnId.slice(0, 8)}: they were dropped to keep it ` +
        "within its size. Only later turns can be undone or shown. To keep more, raise journalMegabytes.",
    );
  }
  const files = new Map<string, RecordedChange[]>();
  for (const change of sets.flatMap(({ id, state }) => (state === "applied" ? journal.changes(id) : []))) {
    const changes = files.get(change.real) ?? [];
    changes.push(change);
    files.set(change.real, changes);
  }
  return files;
}

async function reverse(journal: JournalStore, place: Place, changes: RecordedChange[]): Promise<Reversal> {
  if (realPathOf(place.real) !== place.real) throw new Clash("now leads somewhere else, through a link");
  const before = readWhole(place);
  const after = await withoutChanges(journal, before, changes);
  const modeNow = statSync(place.real, { throwIfNoEntry: false })?.mode;
  const mode = changes.reduceRight(
    (later, change) => (change.after === null || change.modeAfter === later ? (change.mode ?? later) : later),
    modeNow,
  );
  const madeFolder = changes.find((change) => change.madeFolder)?.madeFolder ?? undefined;
  return { place, before, after, mode: after && mode !== modeNow ? mode : undefined, madeFolder };
}

/** Changes that follow on from each other are taken back as one, so that their steps cannot clash. */
async function withoutChanges(
  journal: JournalStore,
  bytes: Buffer | null,
  changes: RecordedChange[],
): Promise<Buffer | null> {
  const runs: Pick<RecordedChange, "before" | "after">[] = [];
  for (const { before, after } of changes) {
    const last = runs.at(-1);
    if (last?.after === before) last.after = after;
    else runs.push({ before, after });
  }
  for (const { before, after } of runs.reverse()) {
    bytes = await takeBack(bytes, await journal.contents.read(before), await journal.contents.read(after));
  }
  return bytes;
}
