import type { EventOf, EventType, SessionEvent } from "../../protocol/events/events.ts";

/** A log without its rewound turns. It is indexed by type, since one pass over a long log costs more than a round does. */
export class Conversation {
  private list: SessionEvent[] = [];
  private readonly byType = new Map<EventType, SessionEvent[]>();

  get events(): readonly SessionEvent[] {
    return this.list;
  }

  add(event: SessionEvent): void {
    this.list.push(event);
    const same = this.byType.get(event.type);
    if (same) same.push(event);
    else this.byType.set(event.type, [event]);
  }

  /** One that grows apart from this. The events themselves are shared. */
  copy(): Conversation {
    const copy = new Conversation();
    copy.list = this.list.slice();
    for (const [type, events] of this.byType) copy.byType.set(type, events.slice());
    return copy;
  }

  /** The list may grow with the conversation. */
  all<Type extends EventType>(type: Type): readonly EventOf<Type>[] {
    return (this.byType.get(type) ?? []) as EventOf<Type>[];
  }
}
