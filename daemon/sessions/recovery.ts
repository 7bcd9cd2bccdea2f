import type { Logger } from "pino";
import { messageOf } from "../../protocol/errors.ts";
import { describeStuck, revert } from "../../tools/changes/writer.ts";
import { endProcesses, letGitFinish } from "../../tools/programs/processes.ts";
import type { Ending } from "../log/ending.ts";
import type { EventLog } from "../log/event-log.ts";
import type { ProcessOwner } from "../store/processes.ts";
import type { Store } from "../store/store.ts";
import type { TurnServices } from "../turn/services.ts";
import { closingEvents } from "./end-turn.ts";

export const INTERRUPTED: Ending = { status: "interrupted", reason: "The daemon stopped during this turn." };

/** Puts right what a killed daemon left. It runs before any client is served, and repeats nothing. */
export async function recover(store: Store, log: EventLog, logger: Logger): Promise<void> {
  await letGitFinish(store.processes.of({}));
  await endProcessesOf(store, {});
  for (const { id, sessionId } of store.journal.unfinished()) takeBack({ store, log, logger }, id, sessionId);
  store.logs.discard(store.logs.hidden()).catch((error: unknown) => logger.error(messageOf(error)));
  for (const sessionId of store.sessions.inTurn()) {
    try {
      const goesOn = store.approvals.open(sessionId).length > 0 || isInLastingTurn(store, sessionId);
      if (!goesOn) endStoredTurn(store, log, sessionId, "hearth", INTERRUPTED);
    } catch (error) {
      // One unreadable session must not keep the user from all the others.
      logger.error({ sessionId }, messageOf(error));
    }
  }
}

function takeBack(
  { store, log, logger }: Pick<TurnServices, "store" | "log" | "logger">,
  id: number,
  sessionId: string | null,
): void {
  // A file is locked while its change set is open. So a later change of it shows that this set had already been settled.
  const movedOn = new Set(store.journal.pathsAfter(id));
  const stuck = revert(store.journal.entries(id).filter(({ real }) => !movedOn.has(real)));
  const settle = (): void => store.journal.fail(id, stuck);
  if (stuck.length === 0) return settle();
  const text = `A write was cut short, and these files could not be put back: ${describeStuck(stuck)}`;
  logger.warn(text);
  if (sessionId) log.appendWith(settle, sessionId, "hearth", { type: "notice", level: "warning", text });
  else settle();
}

export function isInLastingTurn({ sessions, lasting }: Store, sessionId: string): boolean {
  const { turnId } = sessions.get(sessionId);
  return turnId !== undefined && lasting.get(sessionId, turnId) !== undefined;
}

/** Ends the turn that the log shows as under way, when no loop is running it. */
export function endStoredTurn(store: Store, log: EventLog, sessionId: string, by: string, ending: Ending): void {
  const { turnId } = store.sessions.get(sessionId);
  if (!turnId) return;
  log.append(sessionId, by, ...closingEvents(store, log.transcript(sessionId, by), { sessionId, turnId }, ending));
}

export async function endProcessesOf(store: Store, owner: ProcessOwner): Promise<void> {
  const identities = store.processes.of(owner);
  if (identities.length === 0) return;
  await endProcesses(identities);
  for (const { token } of identities) store.processes.forget(token);
}
