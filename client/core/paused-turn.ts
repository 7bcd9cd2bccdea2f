import { HearthError, isError } from "../../protocol/errors.ts";
import type { Client } from "./client.ts";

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
