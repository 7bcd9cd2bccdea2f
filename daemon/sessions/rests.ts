import { EventEmitter, once } from "node:events";
import { DAEMON_NAME } from "../log/caller.ts";
import { sleepUntil } from "../log/clock.ts";
import { leadOf } from "../log/family.ts";
import type { Rest, Turn } from "../log/turn.ts";
import type { Store } from "../store/store.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";

const PAUSED = "All lasting work is paused. `hearth unpause` lets it go on.";

interface Owner {
  /** A turn has begun or ceased to rest. */
  onChange(sessionId: string): void;
  /** A turn is between two steps, where a lasting one can be put away with nothing lost. */
  onBetweenSteps(sessionId: string): void;
}

/** The turns that are in memory and do nothing: they sleep until a time, or wait for the end of `hearth pause`. */
export class Rests {
  private readonly resting = new Set<string>();
  private readonly news = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly services: { store: Store; subscriptions: Subscriptions },
    private readonly owner: Owner,
  ) {}

  has(sessionId: string): boolean {
    return this.resting.has(sessionId);
  }

  /** Calls the listener whenever the pause of all lasting work ends. */
  onUnpaused(listener: () => void): void {
    this.news.on("unpaused", listener);
  }

  setPaused(isPaused: boolean): void {
    this.services.store.lasting.setPaused(isPaused);
    if (!isPaused) this.news.emit("unpaused");
  }

  of(turn: Omit<Turn, "rest">): Rest {
    const { store, subscriptions } = this.services;
    const { sessionId, turnId, transcript, signal } = turn;
    const lead = leadOf(store, turn);
    const isLasting = store.lasting.get(lead.sessionId, lead.turnId) !== undefined;

    const resting = async (wait: () => Promise<unknown>): Promise<void> => {
      this.resting.add(sessionId);
      try {
        this.owner.onChange(sessionId);
        await wait();
      } finally {
        this.resting.delete(sessionId);
      }
      await store.whenWritable({ signal });
      transcript.appendAs(DAEMON_NAME, { type: "turn.resumed", turnId });
      this.owner.onChange(sessionId);
    };

    const beforeStep = async (): Promise<void> => {
      if (!isLasting) return;
      this.owner.onBetweenSteps(sessionId);
      signal.throwIfAborted();
      while (store.lasting.pausedSince() !== undefined) {
        if (store.lasting.restOf(sessionId)?.reason !== PAUSED)
          transcript.appendAs(DAEMON_NAME, { type: "turn.paused", turnId, reason: PAUSED, needsClient: false });
        await resting(() => once(this.news, "unpaused", { signal }));
      }
    };

    return {
      beforeStep,
      isPatient() {
        const { detached, unattended } = store.prompts.get(lead.sessionId, lead.turnId);
        const isAlone = unattended === "wait" && subscriptions.subscribers(lead.sessionId).length === 0;
        return isLasting || detached || isAlone;
      },
      async sleepUntil(until, reason) {
        if (store.lasting.restOf(sessionId)?.until !== until)
          transcript.appendAs(DAEMON_NAME, { type: "turn.sleeping", turnId, until, reason });
        await resting(() => sleepUntil(until, signal));
        await beforeStep();
      },
    };
  }
}
