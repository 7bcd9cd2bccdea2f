import { EventEmitter } from "node:events";
import { HearthError, isStorageError, messageOf } from "../../protocol/errors.ts";
import type { ValidParams } from "../../protocol/methods/methods.ts";
import { type Caller, DAEMON_NAME } from "../log/caller.ts";
import type { Ending } from "../log/ending.ts";
import { leadOf, waitingAbove } from "../log/family.ts";
import type { Session } from "../store/sessions.ts";
import type { Scheduler } from "../subagents/scheduler.ts";
import type { TurnServices } from "../turn/services.ts";
import { userMessage } from "../turn/steering.ts";
import { Callers } from "./callers.ts";
import { enqueue, type PromptSource } from "./inbox.ts";
import { INTERRUPTION, LiveTurn, pausedEvent, type TurnEnd } from "./live-turn.ts";
import { endStoredTurn, isInLastingTurn } from "./recovery.ts";
import { Rests } from "./rests.ts";

const RETRY_MS = 250;

/** The inbox of each session, and the rule that one turn at a time runs in it. Emits `change` as turns come and go. */
export class Turns extends EventEmitter<{ change: [] }> implements Scheduler {
  isDraining = false;
  /** Emits a session's id when a response to it begins, or its turn is over. */
  readonly responses = new EventEmitter();
  private readonly live = new Map<string, LiveTurn>();
  readonly callers: Callers;
  readonly rests: Rests;
  /** The sessions that could not be moved on, for want of a database to write to. */
  private readonly stalled = new Map<string, { end: TurnEnd; isRetrying: boolean; retry: NodeJS.Timeout }>();

  constructor(private readonly services: TurnServices) {
    super();
    this.callers = new Callers(services);
    this.rests = new Rests(services, {
      onChange: (sessionId) => {
        if (this.isDraining && this.rests.has(sessionId)) this.putAway(sessionId);
        this.emit("change");
      },
      onBetweenSteps: (sessionId) => {
        if (this.isDraining && isInLastingTurn(services.store, sessionId)) this.putAway(sessionId);
      },
    });
    // Each running sub-agent is listened for.
    this.setMaxListeners(0);
  }

  /** How many turns are working, as opposed to resting or waiting for a person. */
  get running(): number {
    return [...this.live.keys()].filter((sessionId) => !this.isWaiting(sessionId) && !this.isResting(sessionId)).length;
  }

  /** A turn that sleeps must be here to wake, and lasting work keeps its whole environment only in memory. */
  get keepsAlive(): boolean {
    return [...this.live.keys()].some((id) => this.rests.has(id) || isInLastingTurn(this.services.store, id));
  }

  isLive(sessionId: string): boolean {
    return this.live.has(sessionId);
  }

  /** Whether a turn is running, waiting for a person, or waiting for its end to be written. */
  isUnderWay(sessionId: string, turnId: string): boolean {
    if (this.services.store.sessions.get(sessionId).turnId !== turnId) return false;
    return this.isLive(sessionId) || this.isWaiting(sessionId) || this.stalled.has(sessionId);
  }

  prompt(session: Session, params: ValidParams<"session/prompt">, caller: Caller, source: PromptSource = {}): string {
    let turnId = params.id && this.services.store.prompts.turnOfKey(session.id, params.id);
    if (!turnId) {
      this.requireAccepting();
      const isUnderWay = !params.compact && (this.isLive(session.id) || this.isWaiting(session.id));
      // An agent that could steer would borrow the rights of the user's turn.
      const steers = params.delivery === "steer" && caller.role === "user" && isUnderWay;
      const queued = enqueue(this.services, session, params, caller, {
        ...source,
        joining: steers ? session.turnId : undefined,
      });
      this.callers.set(queued.promptId, caller);
      turnId = queued.turnId;
    }
    if (source.origin === "watch" || source.origin === "goal") this.advance(session.id);
    else this.resume(session.id, caller);
    return turnId;
  }

  /** Starts the lasting work that the last daemon left. */
  takeUp(): void {
    for (const sessionId of this.services.store.lasting.sessions()) this.advance(sessionId);
  }

  /** Lends the caller's environment to whatever in the session has none, and starts the next turn if it can. */
  resume(sessionId: string, caller: Caller): void {
    this.callers.lend(sessionId, caller);
    this.advance(sessionId);
  }

  /** Takes up a turn that was waiting when the last daemon stopped, now that it has its answer. */
  wake(sessionId: string, caller: Caller): void {
    for (const id of this.withThoseAbove(sessionId)) {
      const { turnId } = this.services.store.sessions.get(id);
      if (!turnId || this.isLive(id)) continue;
      this.start(id, turnId, caller, false);
      this.resume(id, caller);
    }
  }

  async cancel(session: Session, turnId: string | undefined, by: string): Promise<boolean> {
    const { store, log } = this.services;
    const ending = { status: "cancelled", reason: `Cancelled by ${by}.` } as const;
    if (turnId !== undefined && turnId !== session.turnId) {
      if (!store.prompts.queued(session.id).some(({ id }) => id === turnId)) return false;
      // Without its caller the prompt cannot start, even if its end cannot be written.
      this.callers.forget(turnId);
      log.append(session.id, by, { type: "turn.ended", turnId, ...ending });
      this.emit("change");
      return true;
    }
    const above = this.withThoseAbove(session.id).slice(1);
    await this.end(session.id, ending, by);
    // After a restart no loop may be there to notice that what these waited for is over.
    for (const id of above) this.advance(id);
    return session.turnId !== undefined;
  }

  /** Ends the turns of the sub-agents that a session's turn is waiting for. */
  private async endChildren(sessionId: string, ending: Ending, by: string): Promise<void> {
    const { store } = this.services;
    const isAwaited = (id: string): boolean => waitingAbove(store, id)[0]?.sessionId === sessionId;
    const children = store.sessions.inTurn().filter(isAwaited);
    await Promise.all(children.map((id) => this.end(id, ending, by)));
  }

  requireAccepting(): void {
    if (this.isDraining) throw new HearthError("Stopping", "The daemon is stopping. Try again in a moment.");
  }

  /** Starts no more turns, and resolves when none is left in memory. Those that wait stay waiting in the log. */
  async drain(): Promise<void> {
    this.isDraining = true;
    for (const [sessionId, turn] of this.live) if (this.isWaiting(sessionId)) void turn.stop("park");
    for (const sessionId of this.live.keys()) if (this.rests.has(sessionId)) this.putAway(sessionId);
    await Promise.all([...this.live.values()].map((turn) => turn.done));
  }

  interruptAll(): void {
    for (const [id, turn] of this.live)
      void turn.stop(isInLastingTurn(this.services.store, id) ? "park" : INTERRUPTION);
  }

  /** Takes a turn that is doing nothing out of memory. A sub-agent's ends, and any other is there for the next daemon. */
  private putAway(sessionId: string): void {
    const { store } = this.services;
    const { turnId } = store.sessions.get(sessionId);
    const isChild = waitingAbove(store, sessionId).length > 0;
    if (turnId && !isChild)
      store.ifPossible(() => store.lasting.get(sessionId, turnId) ?? store.lasting.add(sessionId, turnId, {}));
    void this.live.get(sessionId)?.stop(isInLastingTurn(store, sessionId) ? "park" : INTERRUPTION);
  }

  private async end(sessionId: string, ending: Ending, by: string): Promise<void> {
    const { store, log } = this.services;
    const { turnId } = store.sessions.get(sessionId);
    await (this.live.get(sessionId)?.stop({ ending, by }) ?? this.endChildren(sessionId, ending, by));
    if (this.isLive(sessionId)) return;
    // If no loop had the turn, or its loop could not write the end, it is written here or the caller learns why not.
    if (store.sessions.get(sessionId).turnId === turnId) endStoredTurn(store, log, sessionId, by, ending);
    this.advance(sessionId);
    this.emit("change");
  }

  private withThoseAbove(sessionId: string): string[] {
    return [sessionId, ...waitingAbove(this.services.store, sessionId).map((parent) => parent.sessionId)];
  }

  private isWaiting(sessionId: string): boolean {
    return this.services.store.approvals.open(sessionId).length > 0;
  }

  /** Whether a turn rests, or waits only for sub-agents that do. */
  private isResting(sessionId: string): boolean {
    if (this.rests.has(sessionId)) return true;
    const { store } = this.services;
    if (!store.sessions.withDescendants(sessionId).some((id) => this.rests.has(id))) return false;
    const children = [...this.live.keys()].filter((id) => waitingAbove(store, id)[0]?.sessionId === sessionId);
    return children.every((id) => this.isResting(id));
  }

  /** Starts the session's next turn if it can. None starts in a worktree that is landing. */
  advance(sessionId: string): void {
    const { store, log, subscriptions } = this.services;
    const earlier = this.stalled.get(sessionId);
    clearTimeout(earlier?.retry);
    this.stalled.delete(sessionId);
    let end = earlier?.end ?? INTERRUPTION;
    try {
      if (this.isDraining || this.isLive(sessionId) || this.isWaiting(sessionId)) return;
      if (end === INTERRUPTION && isInLastingTurn(store, sessionId)) return this.goOn(sessionId);
      // Any other turn is still open here only if its end could not be written, as on a full disk.
      endStoredTurn(store, log, sessionId, end.by, end.ending);
      end = INTERRUPTION;
      const next = this.nextToRun(sessionId);
      const caller = next && this.callers.toRun(sessionId, next.id);
      if (caller && !store.landings.holds(store.sessions.get(sessionId).cwd))
        this.start(sessionId, next.id, caller, true);
    } catch (error) {
      if (!earlier?.isRetrying) subscriptions.stream(sessionId, "fault", messageOf(error));
      if (isStorageError(error)) this.advanceLater(sessionId, end);
    } finally {
      if (earlier && !this.stalled.has(sessionId)) this.emit("change");
    }
  }

  /** Lasting work needs no client, so it passes the prompts that a restart left waiting for one. */
  private nextToRun(sessionId: string): { id: string } | undefined {
    const { prompts, lasting } = this.services.store;
    const queued = prompts.queued(sessionId);
    const [first] = queued;
    if (!first || this.callers.toRun(sessionId, first.id)) return first;
    return queued.find(({ id }) => lasting.get(sessionId, id));
  }

  private goOn(sessionId: string): void {
    const { store, log } = this.services;
    const { turnId = "" } = store.sessions.get(sessionId);
    const caller = this.callers.toRun(sessionId, turnId);
    if (caller) this.start(sessionId, turnId, caller, false);
    else if (!store.lasting.restOf(sessionId)?.needsClient)
      log.append(sessionId, DAEMON_NAME, pausedEvent({ sessionId, turnId }, "Hearth was restarted while it slept."));
  }

  /** Tries again until the database can be written, so that a turn does not show as running when it is over. */
  private advanceLater(sessionId: string, end: TurnEnd): void {
    const tryAgain = async (): Promise<void> => {
      await this.services.store.whenWritable().catch(() => {});
      if (this.stalled.get(sessionId) !== stall) return;
      stall.isRetrying = true;
      this.advance(sessionId);
    };
    const stall = { end, isRetrying: false, retry: setTimeout(tryAgain, RETRY_MS).unref() };
    this.stalled.set(sessionId, stall);
  }

  private start(sessionId: string, turnId: string, caller: Caller, isNew: boolean): void {
    const { store, log } = this.services;
    const prompt = store.prompts.get(sessionId, turnId);
    const transcript = log.transcript(sessionId, prompt.by);
    if (isNew)
      transcript.append(
        { type: "turn.started", turnId, until: prompt.until },
        ...(prompt.compact ? [] : [userMessage(prompt, turnId)]),
      );

    const onWaiting = (): void => {
      if (this.isDraining) for (const id of this.withThoseAbove(sessionId)) void this.live.get(id)?.stop("park");
      this.emit("change");
    };
    const onOver = (unsaved?: TurnEnd): void => {
      this.live.delete(sessionId);
      this.services.subscriptions.dropPartialReply(sessionId);
      const taken = transcript.isLoaded ? transcript.all("user.message") : [];
      this.callers.forget(turnId, ...taken.map(({ promptId }) => promptId));
      if (unsaved) this.advanceLater(sessionId, unsaved);
      else this.advance(sessionId);
      this.responses.emit(sessionId);
      this.emit("change");
    };
    const family = this.live.get(leadOf(store, { sessionId, turnId }).sessionId)?.family ?? {};
    const turn = { sessionId, turnId, prompt, caller, transcript, onWaiting, family, scheduler: this };
    const endChildren = ({ ending, by }: TurnEnd) => this.endChildren(sessionId, ending, by);
    this.live.set(sessionId, new LiveTurn(this.services, turn, { endChildren, onOver, rests: this.rests, isNew }));
    this.emit("change");
  }
}
