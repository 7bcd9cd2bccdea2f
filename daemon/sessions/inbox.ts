import type { Origin } from "../../protocol/content/event-parts.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ValidParams } from "../../protocol/methods/methods.ts";
import type { Caller } from "../log/caller.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { TurnServices } from "../turn/services.ts";
import { withSessionFolders } from "../workspaces/added-folders.ts";
import { keep } from "./kept-caller.ts";
import { type ServerRecord, serverRecordOf } from "./same-server.ts";

/** For a prompt that nobody typed. */
export interface PromptSource {
  origin?: Origin;
  /** Makes the turn lasting work, as a goal is, with this budget. */
  budgetUsd?: number;
  /** The server that the work began with, where that was earlier than this prompt. */
  server?: ServerRecord;
  /** Runs in the transaction that stores the prompt. */
  alongside?(promptId: string): void;
  /** Is logged in that transaction too. */
  precededBy?: EventBody;
}

/** Stores a prompt, as a turn of its own unless it is `joining` one. */
export function enqueue(
  services: Pick<TurnServices, "store" | "log" | "config">,
  session: Session,
  params: ValidParams<"session/prompt">,
  caller: Caller,
  { origin = caller.role, budgetUsd, server, alongside, precededBy, joining }: PromptSource & { joining?: string },
): { promptId: string; turnId: string } {
  const { store, log } = services;
  const { id: key, sessionId: _sessionId, ...prompt } = params;
  if (store.prompts.queued(session.id).length >= LIMITS.queuedPrompts)
    throw new HearthError("LimitExceeded", `${LIMITS.queuedPrompts} prompts are queued already. Wait for some to run.`);
  const promptId = newId();
  const turnId = joining ?? promptId;
  const budget = budgetUsd ?? prompt.until?.budgetUsd;
  const storeRows = (): void => {
    if (budget !== undefined) store.lasting.add(session.id, turnId, { caller: keep(caller), budgetUsd: budget });
    alongside?.(promptId);
  };
  log.appendWith(storeRows, session.id, caller.name, ...(precededBy ? [precededBy] : []), {
    type: "prompt.queued",
    promptId,
    turnId,
    key,
    ...prompt,
    settings: caller.role === "user" ? withSessionFolders(store, session.id, prompt.settings) : prompt.settings,
    role: caller.role,
    origin,
    ...(server ?? serverRecordOf(services, session, prompt.settings, caller.env)),
  });
  return { promptId, turnId };
}
