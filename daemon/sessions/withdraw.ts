import type { Session } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";
import type { Turns } from "./turns.ts";

/** Cancels the unread prompts that have these keys, and returns their keys. All go in one tick, so none can start. */
export async function withdrawPrompts(
  { store, turns }: { store: Store; turns: Turns },
  session: Session,
  keys: string[],
  by: string,
): Promise<string[]> {
  const unread = store.prompts.queued(session.id).flatMap(({ id }) => {
    const { key } = store.prompts.get(session.id, id);
    return key !== undefined && keys.includes(key) ? { id, key } : [];
  });
  await Promise.all(unread.map(({ id }) => turns.cancel(session, id, by)));
  return unread.map(({ key }) => key);
}
