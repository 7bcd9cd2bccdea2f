import type { Clients, Delta } from "../../protocol/events/events.ts";
import { endsPartialReply } from "../../protocol/events/partial-reply.ts";
import type { EventStore, StoredEvent } from "../store/events.ts";
import { PartialReply } from "./partial-reply.ts";
import { type Subscriber, Subscription } from "./subscription.ts";

/** Who listens to which session. Publishing never waits for any of them. */
export class Subscriptions {
  private readonly bySession = new Map<string, Map<Subscriber, Subscription>>();
  private readonly partials = new Map<string, PartialReply>();

  constructor(private readonly events: EventStore) {}

  /** Resolves, with the last `seq` sent, once the subscriber is live. */
  async subscribe(sessionId: string, subscriber: Subscriber, after: number): Promise<number> {
    this.unsubscribe(sessionId, subscriber);
    const subscription = new Subscription(sessionId, subscriber, after, this.events, () =>
      this.partials.get(sessionId),
    );
    const listeners = this.bySession.get(sessionId) ?? new Map<Subscriber, Subscription>();
    this.bySession.set(sessionId, listeners.set(subscriber, subscription));
    if (listeners.size > 1) this.tellWhoIsThere(sessionId);
    await subscription.catchUp();
    return subscription.seq;
  }

  unsubscribe(sessionId: string, subscriber: Subscriber): void {
    const listeners = this.bySession.get(sessionId);
    const subscription = listeners?.get(subscriber);
    if (subscription) subscription.isActive = false;
    listeners?.delete(subscriber);
    if (listeners?.size === 0) this.bySession.delete(sessionId);
    else if (subscription) this.tellWhoIsThere(sessionId);
  }

  /** Tells a session's subscribers why nothing more will come, and forgets them. */
  close(sessionId: string, reason: string): void {
    this.stream(sessionId, "fault", reason);
    for (const subscriber of this.subscribers(sessionId)) this.unsubscribe(sessionId, subscriber);
  }

  /** A subscriber's subscriptions, by session. */
  of(subscriber: Subscriber): [sessionId: string, Subscription][] {
    return [...this.bySession].flatMap(([sessionId, listeners]): [string, Subscription][] => {
      const subscription = listeners.get(subscriber);
      return subscription ? [[sessionId, subscription]] : [];
    });
  }

  subscribers(sessionId: string): Subscriber[] {
    return [...(this.bySession.get(sessionId)?.keys() ?? [])];
  }

  /** Forgets what has streamed, so that it is not shown to later subscribers. */
  dropPartialReply(sessionId: string): void {
    this.partials.delete(sessionId);
  }

  publish(sessionId: string, event: StoredEvent): void {
    if (endsPartialReply(event.type)) this.dropPartialReply(sessionId);
    for (const subscription of this.bySession.get(sessionId)?.values() ?? []) subscription.offerEvent(event);
  }

  stream(sessionId: string, kind: Delta["kind"], text: string, tool?: string): void {
    const partial = this.partials.get(sessionId) ?? new PartialReply(sessionId);
    // A fault is for those who are waiting now. Whoever comes later tries afresh.
    if (kind === "fault") this.dropPartialReply(sessionId);
    else this.partials.set(sessionId, partial);
    const delta = partial.add(kind, text, tool);
    const json = JSON.stringify(delta);
    for (const subscription of this.bySession.get(sessionId)?.values() ?? []) subscription.offerDelta(delta, json);
  }

  private tellWhoIsThere(sessionId: string): void {
    const all = this.subscribers(sessionId);
    for (const approver of all.filter(({ canApprove, isCongested }) => canApprove && !isCongested)) {
      const others = all.filter((each) => each !== approver).map(({ name }) => name);
      approver.notify("session/clients", JSON.stringify({ sessionId, others } satisfies Clients));
    }
  }
}
