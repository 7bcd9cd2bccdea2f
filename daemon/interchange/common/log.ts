import type { FrozenPrefix } from "../../store/prefixes.ts";
import type { Conversation } from "./conversation.ts";

/** A conversation with all that belongs to it, whether it comes from a file or from the database. */
export interface Log extends Conversation {
  /** What a `prefix.frozen` event names. */
  prefix(hash: string): FrozenPrefix | undefined;
  /** Each one's `sourceId` is the `childSessionId` of an `agent.spawned` event. */
  subAgents(): AsyncIterable<Log> | Iterable<Log>;
}
