import { HearthError } from "../../protocol/errors.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import type { Caller } from "../log/caller.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { Store } from "../store/store.ts";
import { sessionFolders } from "../workspaces/added-folders.ts";

const RIGHTS: string[] = [
  "permissions",
  "mode",
  "autoApprove",
  "sandbox",
  "sandboxNetwork",
  "sandboxFolders",
  "sandboxAutoApprove",
] satisfies (keyof SessionSettings)[];

/**
 * Copies a session's log up to the end of a turn into a new session, and returns its id. The copy is hidden while it is
 * written, and its last transaction shows it.
 */
export async function forkSession(
  store: Store,
  source: Session,
  turnId: string | undefined,
  caller: Caller,
): Promise<string> {
  const events = await eventsToCopy(store, source, turnId);
  const id = newId();
  try {
    await store.inSlices(copying(store, source.id, events, id, caller));
  } catch (error) {
    // What cannot be discarded now is discarded at the next start.
    await store.logs.discard([id]).catch(() => {});
    throw error;
  }
  return id;
}

async function eventsToCopy(
  store: Store,
  source: Session,
  turnId: string | undefined,
): Promise<Iterable<SessionEvent>> {
  const events = await store.events.upTo(source.id, source.seq, [
    "turn.started",
    "turn.ended",
    "user.message",
    "session.undone",
  ]);
  const started = new Set(events.flatMap((event) => (event.type === "turn.started" ? event.turnId : [])));
  const ends = events.filter((event) => event.type === "turn.ended").filter((event) => started.has(event.turnId));
  const candidates = turnId ? ends.filter((event) => event.turnId.startsWith(turnId)) : ends.slice(-1);
  if (turnId && candidates.length !== 1) {
    const finished = ends.map((event) => event.turnId).join(", ") || "none";
    throw new HearthError("NotFound", `${turnId} names no single finished turn. The finished turns are: ${finished}.`);
  }

  // An undo comes after the end of the turns that it takes back.
  const lastUndo = turnId ? undefined : events.findLast((event) => event.type === "session.undone");
  const end = Math.max(candidates[0]?.seq ?? 1, lastUndo?.seq ?? 0);
  const read = new Set(
    events.flatMap((event) => (event.type === "user.message" && event.seq <= end ? event.promptId : [])),
  );
  // Approvals stay behind, and with them every "always". So do watches, landings, reviews, and prompts that were still queued.
  const belongs = (event: SessionEvent): boolean =>
    !/^(approval|watch|landing|review)\./.test(event.type) &&
    (event.type !== "prompt.queued" || read.has(event.promptId));
  function* kept(): Generator<SessionEvent> {
    for (const event of store.events.forwards(source.id)) {
      if (event.seq > end) return;
      if (belongs(event)) yield event;
    }
  }
  return kept();
}

function* copying(
  store: Store,
  sourceId: string,
  events: Iterable<SessionEvent>,
  id: string,
  caller: Caller,
): Generator<void> {
  for (const event of events) {
    const isFirst = event.type === "session.created";
    store.events.append(id, event.by, isFirst ? { ...event, parent: undefined } : event, event.at);
    if (isFirst) {
      store.sessions.setHidden(id, true);
      store.seenFiles.copy(sourceId, id);
    }
    yield;
  }
  // This fails if the source was deleted meanwhile, which may have cut the copy short.
  const source = store.sessions.get(sourceId);
  store.sessions.setHidden(id, false);
  const title = `${store.sessions.info(sourceId).title} (fork)`.trim();
  const settings = withRightsOf(source.settings, store.sessions.get(id).settings);
  const addDirs = sessionFolders(store, sourceId);
  const forked = { type: "session.updated", title, settings, addDirs, forkedFrom: sourceId } as const;
  store.events.append(id, caller.name, forked, Date.now());
}

/** Going back in a conversation must not bring back a right that the user has since taken away. */
function withRightsOf(now: SessionSettings, then: SessionSettings): SessionSettings {
  return Object.fromEntries([
    ...Object.entries(then).filter(([key]) => !RIGHTS.includes(key)),
    ...Object.entries(now).filter(([key]) => RIGHTS.includes(key)),
  ]);
}
