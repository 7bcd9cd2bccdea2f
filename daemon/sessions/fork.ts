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

/** Copies a session's log up to the end of a turn into a new session, and returns its id. */
export function forkSession(store: Store, source: Session, turnId: string | undefined, caller: Caller): string {
  const events = [...store.events.forwards(source.id)];
  const started = new Set(events.flatMap((event) => (event.type === "turn.started" ? event.turnId : [])));
  const ends = events.filter((event) => event.type === "turn.ended").filter((event) => started.has(event.turnId));
  const candidates = turnId ? ends.filter((event) => event.turnId.startsWith(turnId)) : ends.slice(-1);
  if (turnId && candidates.length !== 1) {
    const finished = ends.map((event) => event.turnId).join(", ") || "none";
    throw new HearthError("NotFound", `${turnId} names no single finished turn. The finished turns are: ${finished}.`);
  }

  // An undo comes after the end of the turns that it takes back.
  const lastUndo = turnId ? undefined : events.findLast((event) => event.type === "session.undone");
  const kept = events.slice(0, Math.max(candidates[0]?.seq ?? 1, lastUndo?.seq ?? 0));
  const read = new Set(kept.flatMap((event) => (event.type === "user.message" ? event.promptId : [])));
  // Approvals stay behind, and with them every "always". So do watches, landings, reviews, and prompts that were still queued.
  const belongs = (event: SessionEvent): boolean =>
    !/^(approval|watch|landing|review)\./.test(event.type) &&
    (event.type !== "prompt.queued" || read.has(event.promptId));

  const id = newId();
  const title = `${store.sessions.info(source.id).title} (fork)`.trim();
  store.transaction(() => {
    for (const event of kept.filter(belongs)) {
      store.events.append(
        id,
        event.by,
        event.type === "session.created" ? { ...event, parent: undefined } : event,
        event.at,
      );
    }
    const settings = withRightsOf(source.settings, store.sessions.get(id).settings);
    const addDirs = sessionFolders(store, source.id);
    const forked = { type: "session.updated", title, settings, addDirs, forkedFrom: source.id } as const;
    store.events.append(id, caller.name, forked, Date.now());
    store.seenFiles.copy(source.id, id);
  });
  return id;
}

/** Going back in a conversation must not bring back a right that the user has since taken away. */
function withRightsOf(now: SessionSettings, then: SessionSettings): SessionSettings {
  return Object.fromEntries([
    ...Object.entries(then).filter(([key]) => !RIGHTS.includes(key)),
    ...Object.entries(now).filter(([key]) => RIGHTS.includes(key)),
  ]);
}
