import type { EventBody, SessionEvent } from "../../protocol/events/events.ts";
import type { Store } from "../store/store.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";
import { waitingAbove } from "./family.ts";
import { RecentLogs } from "./recent-logs.ts";
import { Transcript } from "./transcript.ts";

/** The one way into a session's log: events are committed first, and only then published. */
export class EventLog {
  private readonly listeners: ((event: SessionEvent) => void)[] = [];
  private readonly recent: RecentLogs;

  constructor(
    private readonly store: Store,
    private readonly subscriptions: Subscriptions,
  ) {
    this.recent = new RecentLogs(store.events);
  }

  /** The listener hears of each new event in any session, and must not throw. */
  onAppended(listener: (event: SessionEvent) => void): void {
    this.listeners.push(listener);
  }

  /** Commits the events together, and returns them as they were stored. */
  append(sessionId: string, by: string, ...bodies: EventBody[]): SessionEvent[] {
    return this.appendWith(() => {}, sessionId, by, ...bodies);
  }

  /** Commits what `work` stores and the events together. */
  appendWith(work: () => void, sessionId: string, by: string, ...bodies: EventBody[]): SessionEvent[] {
    return this.appendAcross(
      work,
      by,
      bodies.map((body) => [sessionId, body]),
    );
  }

  /** As `appendWith`, for the events of several sessions. */
  appendAcross(work: () => void, by: string, entries: [sessionId: string, EventBody][]): SessionEvent[] {
    const at = Date.now();
    const { stored, copies } = this.store.transaction(() => {
      work();
      const store = ([id, body]: [string, EventBody]) => ({ id, event: this.store.events.append(id, by, body, at) });
      return { stored: entries.map(store), copies: entries.flatMap((entry) => this.relaysOf(...entry)).map(store) };
    });
    for (const { id, event } of [...stored, ...copies]) this.subscriptions.publish(id, event);
    const events = [...stored, ...copies].map(({ event }): SessionEvent => JSON.parse(event.json));
    for (const listener of this.listeners) for (const event of events) listener(event);
    return events.slice(0, stored.length);
  }

  /** A sub-agent's approvals are copied to the sessions that wait for it, so that their clients can answer. */
  private relaysOf(childSessionId: string, body: EventBody): [sessionId: string, EventBody][] {
    if (body.type !== "approval.requested" && body.type !== "approval.resolved") return [];
    return waitingAbove(this.store, childSessionId).map(({ sessionId, turnId }) => [
      sessionId,
      { ...body, childSessionId, ...(body.type === "approval.requested" && { turnId }) },
    ]);
  }

  transcript(sessionId: string, by: string): Transcript {
    const reading = () => this.recent.reading(sessionId);
    return new Transcript(reading, by, (who, bodies) => this.append(sessionId, who, ...bodies));
  }
}
