import type { Parent } from "../../protocol/content/event-parts.ts";
import type { Store } from "../store/store.ts";

export interface TurnRef {
  sessionId: string;
  turnId: string;
}

/**
 * The turns that wait for this session's, nearest first. There are none for a main agent, nor for a sub-agent that
 * somebody prompts once its task is over.
 */
export function waitingAbove(store: Store, sessionId: string): Parent[] {
  const { parent } = store.sessions.get(sessionId);
  if (!parent || store.sessions.get(parent.sessionId).turnId !== parent.turnId) return [];
  return [parent, ...waitingAbove(store, parent.sessionId)];
}

/** The turn whose rights, budget and undo a turn shares: the topmost that waits for it, or else itself. */
export function leadOf(store: Store, turn: TurnRef): TurnRef {
  const { sessionId, turnId } = waitingAbove(store, turn.sessionId).at(-1) ?? turn;
  return { sessionId, turnId };
}

/** The topmost of the turns that wait for this one and work in the same folder, or else itself. */
export function leadInFolder(store: Store, turn: TurnRef): TurnRef {
  const { cwd } = store.sessions.get(turn.sessionId);
  const isHere = (above: TurnRef): boolean => store.sessions.get(above.sessionId).cwd === cwd;
  const { sessionId, turnId } = waitingAbove(store, turn.sessionId).findLast(isHere) ?? turn;
  return { sessionId, turnId };
}
