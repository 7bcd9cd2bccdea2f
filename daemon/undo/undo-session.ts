import { HearthError } from "../../protocol/errors.ts";
import type { EventType, SessionEvent } from "../../protocol/events/events.ts";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { Folder } from "../../tools/folder.ts";
import type { Caller } from "../log/caller.ts";
import type { EventLog } from "../log/event-log.ts";
import { rewoundTurns } from "../log/rewind.ts";
import type { Session } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";
import { netChanges, standingHere } from "./plan.ts";
import { diffOf } from "./thread.ts";
import type { UndoServices } from "./undo-files.ts";
import { touchedFiles, undoFiles } from "./undo-files.ts";

const TURNS: EventType[] = ["turn.started", "review.reverted"];
const AROUND_TURNS: EventType[] = ["user.message", "session.undone", "session.updated", "worktree.removed"];

/** Takes back a turn and all after it: their changes to files, their place in the conversation, or both. */
export async function undoSession(
  services: UndoServices & { log: EventLog },
  session: Session,
  { turnId, what, dryRun }: ValidParams<"session/undo">,
  caller: Caller,
): Promise<Result<"session/undo">> {
  const { store, log } = services;
  const events = await store.events.upTo(session.id, session.seq, [...TURNS, ...AROUND_TURNS]);
  const standing = what === "conversation" ? [] : standingHere(store, session.id);
  const rewound = rewoundTurns(events);
  const all = turnsIn(events);
  const reverts = new Set(events.flatMap((event) => (event.type === "review.reverted" ? event.revertId : [])));
  const isSpoken = (id: string): boolean => !rewound.has(id) && !reverts.has(id);
  const first = turnId ?? (what === "files" ? standing.findLast(touchedFiles)?.turnId : all.findLast(isSpoken));
  const span = first ? turnsFrom(all, first) : [];
  const inSpan = new Set(span);
  const sets = standing.filter((set) => inSpan.has(set.turnId));
  const withSets = new Set(sets.map((set) => set.turnId));
  const turns = span.filter((id) => (what !== "files" && isSpoken(id)) || withSets.has(id));
  const inherited =
    what === "conversation"
      ? []
      : [
          ...madeBeforeFork(store, events, first ? span : all),
          ...madeInWorktree(store, session, events, first ? span : all),
        ];
  if (turns.length === 0) {
    const cause = what === "files" ? "There are no changes to files left to undo" : "There is no turn left to rewind";
    throw new HearthError(
      "NotFound",
      [`${cause} ${turnId ? "from that turn on" : "in this session"}.`, ...inherited].join(" "),
    );
  }

  const undone = await undoFiles(services, {
    cwd: session.cwd,
    sessionId: session.id,
    caller,
    sets,
    dryRun,
    confirm() {
      if (store.sessions.get(session.id).seq === session.seq) return;
      throw new HearthError("Busy", "The session moved on meanwhile. Nothing was undone; try again.");
    },
    record(keep, files) {
      const work = (): void => {
        keep();
        if (what !== "files") store.seenFiles.forgetNotices(session.id);
      };
      log.appendWith(work, session.id, caller.name, { type: "session.undone", turnIds: turns, what, files });
    },
  });
  const prompt = events
    .filter((event) => event.type === "user.message")
    .find((event) => what !== "files" && turns.includes(event.turnId) && !rewound.has(event.turnId));
  return { turns, ...undone, skipped: [...undone.skipped, ...inherited], prompt: prompt?.text };
}

export async function diffSession(store: Store, session: Session, turnId: string | undefined): Promise<string> {
  const span = turnId && turnsFrom(turnsIn(await store.events.upTo(session.id, session.seq, TURNS)), turnId);
  const sets = standingHere(store, session.id).filter((set) => !span || span.includes(set.turnId));
  return diffOf(await netChanges(store.journal, sets, new Folder(session.cwd, undefined)));
}

/** To undo, a revert in a review counts as a turn. */
function turnsIn(events: SessionEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type === "review.reverted") return event.revertId;
    return event.type === "turn.started" ? event.turnId : [];
  });
}

function turnsFrom(turns: string[], idOrPrefix: string): string[] {
  const [found, another] = turns.filter((id) => id.startsWith(idOrPrefix));
  if (found && !another) return turns.slice(turns.indexOf(found));
  const latest = turns.slice(-20).map((id) => id.slice(0, 8));
  throw new HearthError(
    another ? "Ambiguous" : "NotFound",
    `${idOrPrefix} names no single turn. The latest turns, oldest first, are: ${latest.join(", ") || "none"}.`,
  );
}

/** A fork copies the conversation. The changes stay with the session that made them. */
function madeBeforeFork(store: Store, events: SessionEvent[], turns: string[]): string[] {
  return events
    .flatMap((event) => (event.type === "session.updated" && event.forkedFrom) || [])
    .filter((source) => store.journal.standingOf(source).some((set) => touchedFiles(set) && turns.includes(set.turnId)))
    .map((source) => `Changes from before the fork belong to session ${source.slice(0, 8)}; undo them there.`);
}

function madeInWorktree(store: Store, { id }: Session, events: SessionEvent[], turns: string[]): string[] {
  const here = new Set(standingHere(store, id).map((set) => set.id));
  const isGone = store.journal.standingOf(id).some((set) => !here.has(set.id) && turns.includes(set.turnId));
  const removal = events.findLast((event) => event.type === "worktree.removed");
  if (!isGone || !removal) return [];
  const wayBack = removal.cause === "landed" ? "git revert takes them back" : "hearth discard --restore brings it back";
  return [`The changes in the worktree ${removal.branch} were ${removal.cause}; ${wayBack}.`];
}
