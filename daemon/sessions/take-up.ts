// A lasting turn that has no client behind it: what it must find in order before it goes on.
import { isError } from "../../protocol/errors.ts";
import type { Config } from "../config/config.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import { TurnPaused } from "../log/ending.ts";
import type { Transcript } from "../log/transcript.ts";
import type { Turn } from "../log/turn.ts";
import { requireModel } from "../providers/choose-model.ts";
import type { Store } from "../store/store.ts";
import { whyNotAsBefore } from "./same-server.ts";

/** A step that brings the daemon or the machine down must not be tried at every start for ever. */
const MOST_FRUITLESS_RESTARTS = 5;
const PROGRESS = ["turn.started", "assistant.message", "tool.finished", "goal.checked", "turn.sleeping", "turn.paused"];

/** Pauses a turn whose stored caller would reach another server than the real one did, or would have no key. */
export async function requireSameReach(services: { store: Store; config: Config }, turn: Turn): Promise<void> {
  const { sessionId, prompt, caller } = turn;
  if (!caller.leftOut) return;
  const session = services.store.sessions.get(sessionId);
  const why = whyNotAsBefore(services, session, prompt, caller);
  if (why) throw new TurnPaused(why);
  const scope = { env: caller.env, cwd: session.cwd, chosen: session.settings };
  await requireModel(services.config, scope, prompt.settings).catch((error: unknown) => {
    if (!isError(error, "NoCredentials")) throw error;
    throw new TurnPaused("No key is saved for its provider. `hearth login` saves one for next time.");
  });
}

/** Picks up where the last daemon, or a pause, left the turn: in its sleep, or at its next step. */
export async function takeUpLasting(store: Store, { turnId, transcript, rest, caller }: Turn): Promise<void> {
  if (caller.leftOut && fruitlessRestarts(transcript) >= MOST_FRUITLESS_RESTARTS)
    throw new TurnPaused(`Hearth has stopped ${MOST_FRUITLESS_RESTARTS} times at the same step of this turn.`);
  const sleep = transcript.last("turn.sleeping", (event) => event.turnId === turnId);
  if (sleep && sleep.until > Date.now()) await rest.sleepUntil(sleep.until, sleep.reason);
  else if (store.lasting.pausedSince() !== undefined) await rest.beforeStep();
  else transcript.appendAs(DAEMON_NAME, { type: "turn.resumed", turnId });
}

function fruitlessRestarts({ events }: Transcript): number {
  const since = events.slice(events.findLastIndex(({ type }) => PROGRESS.includes(type)));
  return since.filter(({ type }) => type === "turn.resumed").length;
}
