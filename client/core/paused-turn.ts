import { HearthError, isError } from "../../protocol/errors.ts";
import type { EventType, SessionEvent } from "../../protocol/events/events.ts";
import type { Client } from "./client.ts";

const MOST_FRUITLESS_LIFTS = 3;
const PROGRESS: readonly EventType[] = ["assistant.message", "tool.finished", "goal.checked", "turn.sleeping"];

/** A turn lacks a key or variables that this client cannot lend. The turn is kept, and `hearth unpause` lets it go on. */
export class PausedError extends HearthError {
  constructor(message: string) {
    super("NoCredentials", message);
  }
}

/** Lends this client's environment to a turn that has paused for lack of one. Throws a `PausedError` if it stays paused. */
export async function liftPause(client: Client, sessionId: string): Promise<void> {
  try {
    await client.call("session/resume", { sessionId });
  } catch (error) {
    if (!isError(error, "NoCredentials") && !isError(error, "Forbidden")) throw error;
    const { rest } = await client.call("session/get", { sessionId });
    if (rest?.needsClient) throw new PausedError(`${rest.reason}\nIt cannot go on from here: ${error.message}`);
  }
}

/** Takes a session's live events, and lifts each pause. A step that keeps killing the daemon is not tried for ever. */
export function pauseLifter(client: Client, onError: (error: unknown) => void): (event: SessionEvent) => void {
  let lifts = 0;
  return (event) => {
    if (PROGRESS.includes(event.type)) lifts = 0;
    if (event.type !== "turn.paused" || !event.needsClient) return;
    if (++lifts > MOST_FRUITLESS_LIFTS) onError(new PausedError(event.reason));
    else liftPause(client, event.sessionId).catch(onError);
  };
}
