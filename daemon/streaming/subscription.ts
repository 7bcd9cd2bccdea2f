import type { Delta } from "../../protocol/events/events.ts";
import { endsPartialReply } from "../../protocol/events/partial-reply.ts";
import type { EventStore, StoredEvent } from "../store/events.ts";
import type { Offsets, PartialReply } from "./partial-reply.ts";

/** A connection, as far as subscriptions need to know it. */
export interface Subscriber {
  readonly name: string;
  readonly canApprove: boolean;
  /** It has not yet read what it was sent. */
  readonly isCongested: boolean;
  notify(method: "session/event" | "session/delta" | "session/clients", paramsJson: string): void;
  /** Counts what it missed while congested, and disconnects it if that grows too large. */
  owe(bytes: number): void;
  /** Resolves when it can take more, or has closed. */
  drained(): Promise<void>;
  fail(error: unknown): void;
  onCaughtUp(): void;
}

/** One subscriber's place in one session. While it is behind, nothing is queued for it: it reads from the store. */
export class Subscription {
  isActive = true;
  private catchingUp: Promise<void> | undefined;
  private sent: Offsets = {};
  /** A fault is in no log, and whoever missed it would wait for ever. It holds until an event does follow. */
  private missedFault: string | undefined;

  constructor(
    private readonly sessionId: string,
    readonly subscriber: Subscriber,
    public seq: number,
    private readonly events: EventStore,
    private readonly partial: () => PartialReply | undefined,
  ) {}

  get isLive(): boolean {
    return this.catchingUp === undefined;
  }

  offerEvent(event: StoredEvent): void {
    this.missedFault = undefined;
    if (!this.keepsUp(event.json.length)) return;
    if (event.seq > this.seq) this.sendEvent(event);
  }

  offerDelta(delta: Delta, json: string): void {
    if (this.keepsUp(json.length)) this.sendDelta(delta, json);
    else if (delta.kind === "fault") this.missedFault = json;
  }

  catchUp(): Promise<void> {
    this.catchingUp ??= this.replay();
    return this.catchingUp;
  }

  private keepsUp(bytes: number): boolean {
    if (this.isLive && !this.subscriber.isCongested) return true;
    this.subscriber.owe(bytes);
    if (this.isLive) this.catchUp().catch((error: unknown) => this.subscriber.fail(error));
    return false;
  }

  private async replay(): Promise<void> {
    for (;;) {
      await this.subscriber.drained();
      if (!this.isActive) return this.sendMissedFault();
      const page = this.events.page(this.sessionId, this.seq);
      if (page.length === 0) break;
      for (const event of page) this.sendEvent(event);
    }
    // No await lies between the empty page and going live, so no event can fall between them.
    for (const delta of this.partial()?.since(this.sent) ?? []) this.sendDelta(delta, JSON.stringify(delta));
    this.sendMissedFault();
    this.catchingUp = undefined;
    this.subscriber.onCaughtUp();
  }

  private sendMissedFault(): void {
    if (this.missedFault) this.subscriber.notify("session/delta", this.missedFault);
    this.missedFault = undefined;
  }

  private sendEvent(event: StoredEvent): void {
    this.seq = event.seq;
    if (endsPartialReply(event.type)) this.sent = {};
    this.subscriber.notify("session/event", event.json);
  }

  private sendDelta(delta: Delta, json: string): void {
    this.sent[delta.kind] = delta.offset + delta.text.length;
    this.subscriber.notify("session/delta", json);
  }
}
