import { tighter } from "../../protocol/settings/permissions.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { type Caller, DAEMON_NAME } from "../log/caller.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Turns } from "../sessions/turns.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { Watch } from "../store/watches.ts";
import type { TurnServices } from "../turn/services.ts";

export type FiringServices = TurnServices & OpServices & { turns: Turns };

/** Queues a watch's prompt in the transaction that marks it fired, so that it comes exactly once. */
export function fire(services: FiringServices, watch: Watch, caller: Caller): void {
  const { store, turns } = services;
  const { id, terms, firings, happened } = watch;
  const session = store.sessions.get(watch.targetId ?? watch.sessionId);
  const leftUsd = terms.budgetUsd - watch.spentUsd;
  const until = terms.until && { ...terms.until, budgetUsd: Math.min(terms.until.budgetUsd, leftUsd) };
  const setter = { user: "the user", agent: "another agent", model: "you" }[terms.setBy];
  const text = `${terms.text}\n\n[Watch ${id.slice(0, 8)}, set by ${setter}] ${happened}`;
  const settings = settingsOf(services, watch, caller);
  turns.prompt(
    session,
    { sessionId: session.id, text, until, settings, delivery: "queue", unattended: "wait" },
    caller,
    {
      origin: "watch",
      server: terms.server,
      budgetUsd: until?.budgetUsd ?? leftUsd,
      alongside: (turnId) => store.watches.update(id, { happened: null, targetId: null, turnId, firings: firings + 1 }),
    },
  );
}

/** A watch keeps the mode that it was set in, unless its session has been tightened since. */
function settingsOf({ store, config }: FiringServices, { sessionId, terms }: Watch, { env }: Caller): SessionSettings {
  const { cwd, settings: chosen } = store.sessions.get(sessionId);
  const { mode: now } = config.resolve({ env, cwd, chosen }).settings;
  const wasTightened = tighter(now, terms.sessionMode) !== terms.sessionMode;
  const { autoApprove: _autoApprove, ...settings } = terms.settings;
  return { ...settings, mode: wasTightened ? tighter(terms.mode, now) : terms.mode };
}

/** Makes the session for the next firing of a schedule, like the watch's own. */
export async function makeTarget(
  services: FiringServices,
  watch: Watch,
  caller: Caller,
  signal: AbortSignal,
): Promise<void> {
  const { store, log } = services;
  const { cwd, settings, profile }: Session = store.sessions.get(watch.sessionId);
  const createIn = (folder: string, claim?: (sessionId: string) => void): void => {
    const sessionId = newId();
    store.transaction(() => {
      claim?.(sessionId);
      log.append(sessionId, DAEMON_NAME, { type: "session.created", cwd: folder, settings, profile });
      store.watches.update(watch.id, { targetId: sessionId });
    });
  };
  if (!watch.terms.worktree) return createIn(cwd);
  const { inNewWorktree } = await import("../worktrees/create.ts");
  await inNewWorktree(services, { cwd, task: watch.terms.text }, { caller, signal, chosen: settings }, createIn);
}
