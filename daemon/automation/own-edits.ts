import type { Store } from "../store/store.ts";
import { type PathState, stateOf } from "./path-state.ts";

/** A file's time comes from a clock that ticks, and a deletion's from when it was heard of. */
const SLACK_MS = 20;
const WRITE_MS = 10_000;

/**
 * Whether the session or a sub-agent of it made a change. The journal knows what its tools wrote. Nothing says who wrote
 * a file while one of its commands ran, so the command is taken to have done it.
 */
export function isOwnEdit(store: Store, sessionId: string, { newest }: PathState, heardAt: number): boolean {
  const at = newest.at ?? heardAt;
  const family = store.sessions.withDescendants(sessionId);
  const author = store.journal.authorOf(newest.path, stateOf(newest.path).version, at - WRITE_MS);
  if (author) return family.includes(author.sessionId ?? "");
  return family.some((id) => [at - SLACK_MS, at, at + SLACK_MS].some((time) => store.events.ranCommandAt(id, time)));
}
