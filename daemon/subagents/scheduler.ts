import type { EventEmitter } from "node:events";
import type { Origin } from "../../protocol/content/event-parts.ts";
import type { ValidParams } from "../../protocol/methods/methods.ts";
import type { Caller } from "../log/caller.ts";
import type { Session } from "../store/sessions.ts";

/** What it takes to run a sub-agent's turn. It emits `change` as turns come and go. */
export interface Scheduler extends EventEmitter<{ change: [] }> {
  readonly isDraining: boolean;
  /** Emits a session's id when a response to that session begins, or its turn is over. */
  readonly responses: EventEmitter;
  prompt(session: Session, params: ValidParams<"session/prompt">, caller: Caller, source: { origin: Origin }): string;
  cancel(session: Session, turnId: string, by: string): Promise<boolean>;
  isUnderWay(sessionId: string, turnId: string): boolean;
}
