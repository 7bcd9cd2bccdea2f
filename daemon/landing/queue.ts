import { setTimeout as sleep } from "node:timers/promises";
import { landingHint } from "../../protocol/content/landing-hint.ts";
import type { LandingEnd } from "../../protocol/content/worktree.ts";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, isStorageError, messageOf } from "../../protocol/errors.ts";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { type Caller, DAEMON_NAME } from "../log/caller.ts";
import type { Landing, LandingProgress } from "../store/parallel/landings.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import { Obstacle } from "../worktrees/commit-work.ts";
import { abandon, requireNotReadOnly } from "../worktrees/create.ts";
import { isChanging } from "../worktrees/discard.ts";
import { worktreeOf } from "../worktrees/find.ts";
import { finishRemoval, requireAllIdle } from "../worktrees/remove.ts";
import type { Actor } from "../worktrees/site.ts";
import { fixFor, unmarkedNotes } from "./fix.ts";
import { Lander, type Progress } from "./land.ts";
import type { LandingServices } from "./services.ts";
import { isMetBy, termsOf } from "./terms.ts";

const MOST_FIXES = 3;
/** A check that brings the machine down must not be run at every start for ever. */
const MOST_RESTARTS = 5;
const RETRY_MS = 1000;

/** Lands one worktree of a repository at a time, in the order asked. One that is being fixed holds up no other. */
export class LandingQueue {
  /** By project. */
  private readonly running = new Map<string, { sessionId: string; stop: AbortController; done: Promise<void> }>();
  /** By landing. After a restart there is only what the row has kept. */
  private readonly callers = new Map<string, Caller>();
  private settling: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    private readonly services: LandingServices,
    private readonly onChange: () => void,
  ) {
    // At once, so that a fixed worktree is held again before another prompt can start in it.
    services.log.onAppended(({ type }) => type === "turn.ended" && this.advance());
  }

  async add(session: Session, params: ValidParams<"worktree/land">, actor: Actor): Promise<Result<"worktree/land">> {
    const { store, log, turns } = this.services;
    requireNotReadOnly(actor, "landing");
    const underWay = (): Result<"worktree/land"> | undefined => {
      const here = store.worktrees.at(session.cwd)?.id;
      const landing = store.landings
        .underWay()
        .find((each) => each.sessionId === session.id || each.worktreeId === here);
      if (!landing) return undefined;
      const short = landing.sessionId.slice(0, 8);
      if (landing.sessionId !== session.id)
        throw new HearthError("Busy", `Session ${short} is landing this worktree already.`);
      if (!isMetBy(params, landing.terms))
        throw new HearthError(
          "Busy",
          `It is landing already, with other options. To change them, first run \`hearth cancel ${short}\`.`,
        );
      return { landingId: landing.id, after: landing.terms.seq - 1 };
    };
    const earlier = underWay();
    if (earlier) return earlier;
    const found = await worktreeOf(this.services, session, actor);
    const asked = await termsOf(this.services, session, found, params, actor);
    await store.whenWritable();

    const meanwhile = underWay();
    if (meanwhile) return meanwhile;
    const worktree = store.worktrees.get(found.id);
    if (worktree?.state !== "open" || isChanging(worktree))
      throw new HearthError("Busy", "The worktree is being removed.");
    turns.requireAccepting();
    requireAllIdle(store, worktree);
    const landingId = newId();
    const after = store.sessions.get(session.id).seq;
    const { base, check, project } = asked;
    const ahead = store.landings
      .underWay()
      .filter(({ step, terms }) => terms.project === project && step !== "fixing").length;
    const storeRows = (): void => {
      store.worktrees.save({ ...worktree, base });
      store.landings.add({
        id: landingId,
        sessionId: session.id,
        worktreeId: worktree.id,
        terms: { ...asked, seq: after + 1 },
      });
    };
    log.appendWith(storeRows, session.id, actor.caller.name, {
      type: "landing.queued",
      ...{ landingId, branch: worktree.branch, base, ahead },
      check: check && { command: check.command, source: check.source },
    });
    this.callers.set(landingId, actor.caller);
    this.advance();
    return { landingId, after };
  }

  /** Returns whether the landing was stopped. Once the base is moving it no longer can be. */
  async cancel(sessionId: string, by: string): Promise<boolean> {
    const end: LandingEnd = { status: "cancelled", reason: `Cancelled by ${by}.` };
    const run = [...this.running.values()].find((each) => each.sessionId === sessionId);
    const landing = this.services.store.landings.underWay().find((each) => each.sessionId === sessionId);
    if (run) {
      run.stop.abort(new Obstacle("cancelled", end.reason));
      await run.done;
    } else if (landing) this.end(landing, end);
    return this.services.store.sessions.info(sessionId).landing?.status === "cancelled";
  }

  /** Settles the worktrees that a crash left half made or half removed, and goes on with the queue. */
  takeUp(unsettled: Worktree[], env: Env): void {
    const { services } = this;
    const actor: Actor = { caller: { name: DAEMON_NAME, role: "user", env }, signal: new AbortController().signal };
    const settle = (worktree: Worktree) => (worktree.removal ? finishRemoval : abandon)(services, worktree, actor);
    for (const worktree of unsettled) this.settling = this.settling.then(() => settle(worktree)).catch(this.warn);
    for (const { sessionId, step, progress } of services.store.landings.underWay()) {
      const restarts = (progress.restarts ?? 0) + 1;
      if (step === "checking")
        services.store.ifPossible(() => services.store.landings.setProgress(sessionId, { ...progress, restarts }));
    }
    this.advance();
  }

  /** Leaves each landing at its step, for the next daemon. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const { stop } of this.running.values()) stop.abort();
    await Promise.all([this.settling, ...[...this.running.values()].map(({ done }) => done)]);
  }

  private readonly warn = (error: unknown): void =>
    this.services.logger.warn({ err: error }, "cannot go on with a landing");

  private advance(): void {
    if (this.isClosed) return;
    const { store } = this.services;
    try {
      for (const landing of store.landings.underWay()) if (landing.step === "fixing") this.afterFix(landing);
      for (const landing of store.landings.underWay()) {
        const { sessionId, step, terms } = landing;
        if (step === "fixing" || this.running.has(terms.project)) continue;
        const stop = new AbortController();
        const done = this.settling
          .then(() => this.run(landing, stop.signal))
          .catch((error: unknown) => sleep(RETRY_MS, this.warn(error)))
          .finally(() => {
            this.running.delete(terms.project);
            this.advance();
          });
        this.running.set(terms.project, { sessionId, stop, done });
      }
    } catch (error) {
      this.warn(error);
      setTimeout(() => this.advance(), RETRY_MS).unref();
    }
    this.onChange();
  }

  /** Throws only if its progress cannot be stored. It is then taken up again, as after a crash. */
  private async run(landing: Landing, signal: AbortSignal): Promise<void> {
    const { store, subscriptions } = this.services;
    const { id, sessionId, terms, step } = landing;
    const caller = this.callers.get(id) ?? terms.caller;
    const onOutput = (text: string): void => subscriptions.stream(sessionId, "output", text, "bash");
    const actor: Actor = { caller, signal, onOutput, session: store.sessions.get(sessionId) };
    const progress: Progress = async (next, text, more) => {
      await store.whenWritable();
      if (next !== "clearing") signal.throwIfAborted();
      this.record(landing, next, text, more);
    };
    try {
      const worktree = store.worktrees.get(landing.worktreeId);
      const { move } = landing.progress;
      // The row of a worktree that the user made goes as soon as that has landed.
      if (!worktree && step === "clearing" && move)
        return this.end(landing, {
          status: "landed",
          reason: `Landed on ${terms.base}.`,
          from: move.from,
          commit: move.to,
          isChecked: !!terms.check,
        });
      if (!worktree) throw new Obstacle("blocked", "Hearth no longer knows its worktree. Land again.");
      if (step === "checking" && (landing.progress.restarts ?? 0) >= MOST_RESTARTS)
        throw new Obstacle("blocked", `Hearth has stopped ${MOST_RESTARTS} times while the check ran.`);
      const lander = new Lander(this.services, landing, worktree, actor, progress);
      const end = await lander.land().catch((error: unknown) => this.fixOrThrow(error, landing, lander, actor));
      await store.whenWritable();
      if (end) this.end(landing, end);
    } catch (error) {
      if (isStorageError(error)) throw error;
      if (this.isClosed && signal.aborted) return;
      const cause: unknown = signal.aborted ? signal.reason : error;
      await store.whenWritable();
      this.end(
        landing,
        endOf(cause instanceof Obstacle ? cause : new Obstacle("blocked", messageOf(cause)), landing, caller),
      );
    }
  }

  private async fixOrThrow(
    error: unknown,
    landing: Landing,
    lander: Lander,
    { caller, signal }: Actor,
  ): Promise<undefined> {
    const { store, turns } = this.services;
    const { sessionId, terms } = landing;
    const round = (landing.progress.fix?.round ?? 0) + 1;
    if (!(error instanceof Obstacle) || !terms.fix || round > MOST_FIXES || signal.aborted) throw error;
    const { status } = error;
    if (status !== "conflict" && status !== "checkFailed") throw error;
    const isNew = status === "conflict" && landing.step === "rebasing";
    const conflicts = isNew ? await lander.openConflicts() : { files: error.details.files ?? [], unmarked: [] };
    await store.whenWritable();
    const session = store.sessions.get(sessionId);
    // A merge may succeed where a rebase, which goes commit by commit, did not.
    if (status === "conflict" && conflicts.files.length === 0)
      return void this.record(landing, "queued", `Merged ${terms.base}`, { fix: { turnId: "", round, status } });

    const prompt = { sessionId, ...fixFor(error, conflicts, terms, session.cwd), settings: terms.fix.settings };
    const unmarked = [...new Set([...(landing.progress.unmarked ?? []), ...conflicts.unmarked])];
    const alongside = (turnId: string): void =>
      store.landings.setProgress(sessionId, { ...landing.progress, unmarked, fix: { turnId, round, status } });
    const text = `${error.message} It goes back to the agent.`;
    const fixing = { type: "landing.progressed", landingId: landing.id, step: "fixing", text } as const;
    turns.prompt(session, { ...prompt, delivery: "queue", unattended: "wait" }, caller, {
      ...{ origin: "goal", server: terms.fix.server, alongside },
      precededBy: fixing,
    });
  }

  private afterFix(landing: Landing): void {
    const { store } = this.services;
    const { sessionId, progress } = landing;
    const { turnId = "", status = "blocked" } = progress.fix ?? {};
    if (store.lasting.get(sessionId, turnId)) return;
    const ended = store.events.ofType(sessionId, "turn.ended").findLast((event) => event.turnId === turnId);
    if (ended?.status === "completed") return this.record(landing, "queued", "Fixed, and queued again");
    const reason = `The agent did not fix it. ${ended?.reason ?? ""} The base is as it was, and the work is in its worktree.`;
    this.end(landing, { status: ended?.status === "cancelled" ? "cancelled" : status, reason });
  }

  private record(landing: Landing, ...[step, text, more]: Parameters<Progress>): void {
    const { store, log } = this.services;
    const { id: landingId, sessionId } = landing;
    const progress: LandingProgress = { ...landing.progress, ...more };
    const event = { type: "landing.progressed", landingId, step, text } as const;
    log.appendWith(() => store.landings.setProgress(sessionId, progress), sessionId, DAEMON_NAME, event);
    Object.assign(landing, { step, progress });
  }

  private end({ id: landingId, sessionId, terms, progress }: Landing, end: LandingEnd): void {
    const { store, log, turns } = this.services;
    const notes = [
      ...terms.notes,
      ...(progress.notes ?? []),
      ...unmarkedNotes(progress.unmarked, end),
      ...(end.notes ?? []),
    ];
    log.append(sessionId, DAEMON_NAME, { type: "landing.ended", landingId, ...end, notes });
    this.callers.delete(landingId);
    // Later, since the turn whose end brought this about may not have left yet.
    setImmediate(() => {
      for (const id of this.isClosed ? [] : store.prompts.waitingSessions()) turns.advance(id);
    });
    this.onChange();
  }
}

function endOf({ status, message, details }: Obstacle, { sessionId, terms }: Landing, { leftOut }: Caller): LandingEnd {
  const hint = status === "empty" || !terms.fix ? landingHint(status, sessionId) : "";
  const isBare = leftOut && (status === "checkFailed" || details.output !== undefined);
  const notes = isBare
    ? ["Hearth had restarted, so this ran without most of your variables. Landing again lends them."]
    : [];
  return { status, reason: message + hint, ...details, notes };
}
