import { EventEmitter } from "node:events";
import { resolve } from "node:path";
import { dollars } from "../../protocol/content/money.ts";
import type { WatchInfo, WatchOrder } from "../../protocol/content/watch.ts";
import { isError, isStorageError, messageOf } from "../../protocol/errors.ts";
import { plural } from "../../protocol/text.ts";
import { contains } from "../../tools/folder.ts";
import type { Job } from "../../tools/shell/job.ts";
import { type Caller, DAEMON_NAME } from "../log/caller.ts";
import { sleepUntil } from "../log/clock.ts";
import { tellOfJob } from "../processes/shells.ts";
import type { Session } from "../store/sessions.ts";
import { infoOfWatch, toldOf, type Watch } from "../store/watches.ts";
import type { WatchEnd, WatchKeeper, WatchSetter } from "../turn/services.ts";
import { type FiringServices, fire, makeTarget } from "./firing.ts";
import type { Pollers } from "./forges/pollers.ts";
import { firstStateOf, newWatch } from "./new-watch.ts";
import { isOwnEdit } from "./own-edits.ts";
import { PathHints } from "./path-hints.ts";
import { describeChange, stateOf } from "./path-state.ts";
import { describeTime, nextOf } from "./schedule.ts";

const RETRY_MS = 1000;

/**
 * Runs the watches. Each moves in two commits: what has happened is noted in its row, and later becomes a prompt. So a
 * burst, a busy session, a pause and a daemon that was down all lead to one prompt.
 */
export class Watches implements WatchKeeper {
  /** Emits a watch's id, with whether it fired and what happened. */
  readonly outcomes = new EventEmitter().setMaxListeners(0);
  /** The whole environment of whoever set a watch, for as long as this daemon lives. */
  private readonly callers = new Map<string, Caller>();
  private readonly hints = new PathHints((path, at) => this.note(() => this.lookAt(path, at)));
  private readonly closing = new AbortController();
  private alarm: { at: number; off: AbortController } | undefined;
  private round: Promise<void> | undefined;
  private isStale = false;
  private pollers: Promise<Pollers> | undefined;

  constructor(
    private readonly services: FiringServices,
    private readonly onChange: () => void,
  ) {
    const { store, turns } = services;
    for (const path of store.watches.paths()) {
      this.hints.add(path);
      this.note(() => this.lookAt(path, Date.now()));
    }
    for (const { id, happened, firings } of store.watches.onJobs()) {
      if (!happened && firings === 0)
        this.note(() => store.watches.update(id, { happened: "Its job was ended, because Hearth stopped." }));
    }
    services.log.onAppended(({ type }) => type === "worktree.removed" && this.note(() => this.endInRemovedWorktrees()));
    turns.on("change", () => this.advance());
    turns.rests.onUnpaused(() => this.advance());
    this.advance();
  }

  async add(session: Session, order: WatchOrder, setter: WatchSetter): Promise<WatchInfo & { notes?: string[] }> {
    const { store, log, shells } = this.services;
    const checked = newWatch(this.services, session, order, setter);
    const isOnForge = "pr" in order.on || "ci" in order.on;
    const { watch, notices, notes } = isOnForge
      ? await (await this.forges()).begin(checked, setter.caller)
      : { watch: checked, notices: [], notes: [] };
    const { id, path, expiresAt, nextAt } = watch;
    const { on, text } = order;
    const added = { type: "watch.added", watchId: id, on, text, nextAt: nextAt ?? undefined, expiresAt } as const;
    log.appendWith(() => store.watches.add(watch), session.id, setter.caller.name, added, ...notices);
    this.callers.set(id, setter.caller);
    for (const each of [path, watch.terms.link]) if (each) this.hints.add(each);
    if ("job" in on) {
      const found = shells.jobs().find(({ sessionId, job }) => sessionId === session.id && job.id === on.job);
      if (found) void this.follow(id, found.job, on.prints);
    }
    this.advance();
    return { ...infoOfWatch(store.watches.get(id)), ...(notes.length > 0 && { notes }) };
  }

  end({ id, sessionId }: Watch, by: string, { cause, reason }: WatchEnd): void {
    const { store, log } = this.services;
    log.appendWith(() => store.watches.remove(id), sessionId, by, { type: "watch.ended", watchId: id, cause, reason });
    this.callers.delete(id);
    this.hints.keepOnly(store.watches.paths());
    this.outcomes.emit(id, false, `The watch has ended. ${reason}`);
    this.onChange();
  }

  /** Gives the watches that lost their forge's token in a restart the one that this caller has. Returns their sessions. */
  async lend(caller: Caller, sessionId?: string): Promise<string[]> {
    return this.pollers ? (await this.pollers).lend(caller, sessionId) : [];
  }

  private forges(): Promise<Pollers> {
    const { services, callers, closing } = this;
    this.pollers ??= import("./forges/pollers.ts").then(
      ({ Pollers }) => new Pollers(services, callers, closing.signal, () => this.advance()),
    );
    return this.pollers;
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.alarm?.off.abort();
    await this.round;
  }

  private note(write: () => void): void {
    if (this.closing.signal.aborted) return;
    this.services.store.eventually(write);
    this.advance();
  }

  /** The removal itself would fire such a watch, and its turn would then run in the user's own checkout. */
  private endInRemovedWorktrees(): void {
    const { watches, worktrees } = this.services.store;
    for (const { root, removal } of worktrees.unsettled()) {
      const paths = removal ? watches.paths().filter((path) => contains(root, path)) : [];
      for (const watch of paths.flatMap((path) => watches.onPath(path)))
        this.end(watch, DAEMON_NAME, { cause: "removal", reason: "The worktree that held its file is removed." });
    }
  }

  private async follow(id: string, job: Job, prints: string | undefined): Promise<void> {
    const hasPrinted = await (prints === undefined ? job.done : job.untilPrinted(prints));
    const happened = tellOfJob(job, hasPrinted ? prints : undefined);
    this.note(() => this.services.store.watches.update(id, { happened }));
  }

  private lookAt(path: string, heardAt: number): void {
    for (const watch of this.services.store.watches.onLink(path)) this.followLink(watch, path, heardAt);
    this.compare(path, heardAt);
  }

  /** Moves a watch to where its link now leads, if whoever set the watch could have named that place. */
  private followLink({ id, sessionId, terms, path: before }: Watch, link: string, heardAt: number): void {
    const { store } = this.services;
    const { cwd } = store.sessions.get(sessionId);
    let path: Watch["path"] | undefined;
    try {
      ({ path } = firstStateOf({ file: link }, cwd, terms.caller));
    } catch (error) {
      store.watches.update(id, { happened: `The link ${link} cannot be followed any more. ${messageOf(error)}` });
    }
    if (!path || path === before) return;
    store.watches.update(id, { path });
    this.hints.add(path);
    this.hints.keepOnly(store.watches.paths());
    this.compare(path, heardAt);
  }

  private compare(path: string, heardAt: number): void {
    const { store } = this.services;
    const state = stateOf(path);
    for (const { id, sessionId, terms, version, happened } of store.watches.onPath(path)) {
      if (version === state.version || !("file" in terms.on)) continue;
      const isOwn = isOwnEdit(store, sessionId, state, heardAt);
      const whole = terms.link ?? path;
      // In a session that has moved, a relative path would name another file.
      const shown = resolve(store.sessions.get(sessionId).cwd, terms.on.file) === whole ? terms.on.file : whole;
      const news = isOwn ? happened : describeChange(shown, version, state.version);
      store.watches.update(id, { version: state.version, happened: news });
    }
  }

  /** Does whatever is due. Calls that come during a round lead to one more. */
  private advance(): void {
    this.isStale = true;
    this.round ??= (async () => {
      await Promise.resolve();
      while (this.isStale && !this.closing.signal.aborted && !this.services.turns.isDraining) {
        this.isStale = false;
        await this.runRound().catch((error: unknown) => {
          this.services.logger.error({ err: error }, "watches cannot go on for now");
          this.wakeAt(Date.now() + RETRY_MS);
        });
      }
      this.round = undefined;
    })();
  }

  private async runRound(): Promise<void> {
    const { store } = this.services;
    if (store.hasPostponed()) throw new Error("What has happened cannot be stored yet.");
    const now = Date.now();
    const [expired, due] = [store.watches.expired(now), store.watches.due(now)];
    if (expired.length + due.length > 0) await store.whenWritable();
    for (const watch of expired) this.end(watch, DAEMON_NAME, { cause: "expiry", reason: "It has expired." });
    for (const { id, terms, nextAt, happened } of due) {
      const pattern = "cron" in terms.on ? terms.on.cron : undefined;
      const next = pattern ? nextOf(pattern, now, terms.caller.env) : undefined;
      store.watches.update(id, {
        nextAt: next ?? null,
        happened: happened ?? describeTime(pattern, nextAt ?? now, now),
      });
    }
    for (const watch of store.watches.spent()) this.end(watch, DAEMON_NAME, whySpent(watch));
    for (const { id } of store.watches.ready()) await this.deliver(id);
    const onForges = store.watches.onForges();
    for (const watch of onForges) {
      const { over } = toldOf(watch);
      if (over && !watch.happened) this.end(watch, DAEMON_NAME, { cause: "firings", reason: over });
    }
    if (onForges.length > 0 || this.pollers) (await this.forges()).update();
    this.wakeAt(store.watches.nextTime());
  }

  private async deliver(id: string): Promise<void> {
    const { store, turns } = this.services;
    await store.whenWritable();
    const watch = store.watches.find(id);
    if (!watch || store.lasting.pausedSince() !== undefined || turns.isDraining) return;
    const caller = this.callers.get(id) ?? watch.terms.caller;
    try {
      if ((watch.terms.fresh || watch.terms.worktree) && !watch.targetId) {
        await makeTarget(this.services, watch, caller, this.closing.signal);
        return await this.deliver(id);
      }
      fire(this.services, watch, caller);
      this.outcomes.emit(id, true, watch.happened);
    } catch (error) {
      // A session's full queue holds up its own watches alone, until one of its prompts goes.
      if (isError(error, "LimitExceeded")) return;
      if (isStorageError(error) || this.closing.signal.aborted) throw error;
      this.end(watch, DAEMON_NAME, { cause: "failure", reason: `It could not fire: ${messageOf(error)}` });
    }
  }

  private wakeAt(at: number | undefined): void {
    if (this.alarm?.at === at) return;
    this.alarm?.off.abort();
    this.alarm = at === undefined ? undefined : { at, off: new AbortController() };
    const { alarm } = this;
    const ring = (): void => {
      if (this.alarm === alarm) this.alarm = undefined;
      this.advance();
    };
    if (alarm) sleepUntil(alarm.at, alarm.off.signal).then(ring, () => {});
  }
}

function whySpent({ terms, firings, spentUsd }: Watch): WatchEnd {
  if (firings >= terms.maxFirings)
    return { cause: "firings", reason: `It has fired ${plural(firings, "time")}, which is its limit.` };
  return {
    cause: "budget",
    reason: `It has cost ${dollars(spentUsd)}, and its budget is ${dollars(terms.budgetUsd)}.`,
  };
}
