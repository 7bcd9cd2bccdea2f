import type { WatchOrder } from "../../protocol/content/watch.ts";
import { HearthError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { Folder } from "../../tools/folder.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import type { Caller } from "../log/caller.ts";
import { keep } from "../sessions/kept-caller.ts";
import { serverRecordOf } from "../sessions/same-server.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { NewWatch, WatchState } from "../store/watches.ts";
import type { TurnServices, WatchSetter } from "../turn/services.ts";
import { stateOf } from "./path-state.ts";
import { nextOf } from "./schedule.ts";

const DEFAULT_LIFE_MS = 30 * 86_400_000;

/** Checks an order, and fixes the rights and limits that the watch will keep. */
export function newWatch(
  services: Pick<TurnServices, "store" | "config" | "shells">,
  session: Session,
  { expiresSeconds, ...order }: WatchOrder,
  { caller, settings = {}, mode, isModel }: WatchSetter,
): NewWatch {
  const { store, config, shells } = services;
  const { on } = order;
  if (store.watches.count() >= LIMITS.watches)
    throw new HearthError("LimitExceeded", `There are ${LIMITS.watches} watches already. Remove some first.`);
  if ((order.fresh || order.worktree) && !("cron" in on || "seconds" in on))
    throw new HearthError("InvalidParams", "Only a time or a schedule can start a fresh session.");
  if (order.mayMerge && !("pr" in on))
    throw new HearthError("InvalidParams", "Only a watch on a pull request can allow a merge.");
  if (order.worktree && !checkoutOf(session.cwd).claimed)
    throw new HearthError("InvalidParams", `A worktree needs a git repository, and ${session.cwd} is in none.`);
  if ("job" in on && !shells.jobs().some(({ sessionId, job }) => sessionId === session.id && job.id === on.job))
    throw new HearthError("NotFound", `That session has no job ${on.job}. \`hearth jobs\` lists them.`);

  const { link, ...state } = firstStateOf(on, session.cwd, caller);
  const now = Date.now();
  const expiresAt = Math.ceil(expiresSeconds ? now + expiresSeconds * 1000 : (state.nextAt ?? now) + DEFAULT_LIFE_MS);
  if (state.nextAt && state.nextAt >= expiresAt)
    throw new HearthError("InvalidParams", "This watch would expire before its first time. Give it longer.");

  const scope = { env: caller.env, cwd: session.cwd, chosen: session.settings };
  const terms: NewWatch["terms"] = {
    ...order,
    maxFirings: "seconds" in on || "job" in on ? 1 : order.maxFirings,
    setBy: isModel ? "model" : caller.role,
    caller: keep(caller),
    server: serverRecordOf(services, session, settings, caller.env),
    settings,
    mode: mode ?? config.resolveFor(scope, settings).settings.mode,
    sessionMode: config.resolve(scope).settings.mode,
    link,
  };
  return { id: newId(), sessionId: session.id, terms, expiresAt, ...state };
}

export function firstStateOf(
  on: WatchOrder["on"],
  cwd: string,
  { env, role }: Caller,
): Partial<WatchState> & { link?: string } {
  if ("seconds" in on) return { nextAt: Math.ceil(Date.now() + on.seconds * 1000) };
  if ("cron" in on) {
    const nextAt = nextOf(on.cron, Date.now(), env);
    if (!nextAt) throw new HearthError("InvalidParams", `The schedule ${on.cron} never comes due.`);
    return { nextAt };
  }
  if (!("file" in on)) return {};
  const { real: path, named: link, inside } = new Folder(cwd, env.HOME ?? env.USERPROFILE).locate(on.file);
  if (!inside && role === "agent") throw new HearthError("Forbidden", `An agent may not watch outside ${cwd}.`);
  const { version, newest } = stateOf(path);
  if (newest.at === undefined && /[*?]/.test(on.file))
    throw new HearthError("InvalidParams", `A watch takes one file or folder, and ${on.file} is a pattern.`);
  return { path, version, link };
}
