import type { ToolCallBlock } from "../../protocol/content/content.ts";
import type { EventBody, EventOf, EventType, SessionEvent } from "../../protocol/events/events.ts";
import { withoutRewound } from "./rewind.ts";

/** The part of a session's log that its next request is made from, and the way to add to it. */
export class Transcript {
  private readonly list: SessionEvent[] = [];
  private readonly byType = new Map<EventType, SessionEvent[]>();

  constructor(
    log: readonly SessionEvent[],
    /** The client that events are put down to. */
    private readonly by: string,
    private readonly commit: (by: string, bodies: EventBody[]) => SessionEvent[],
  ) {
    this.add(withoutRewound(log));
  }

  get events(): readonly SessionEvent[] {
    return this.list;
  }

  /** Commits the events together. */
  append(...bodies: EventBody[]): void {
    this.appendAs(this.by, ...bodies);
  }

  appendAs(by: string, ...bodies: EventBody[]): void {
    if (bodies.length > 0) this.add(this.commit(by, bodies));
  }

  last<Type extends EventType>(
    type: Type,
    wanted: (event: EventOf<Type>) => boolean = () => true,
  ): EventOf<Type> | undefined {
    return this.all(type).findLast(wanted);
  }

  /** The list may grow with the transcript. */
  all<Type extends EventType>(type: Type): readonly EventOf<Type>[] {
    return (this.byType.get(type) ?? []) as EventOf<Type>[];
  }

  /** The calls of the last reply that have no result yet, in order. */
  openCalls(): ToolCallBlock[] {
    const finished = new Set<string>();
    // A prompt that is cancelled in the queue gets its `turn.ended` in the middle of another turn.
    const ended = new Set<string>();
    for (let index = this.events.length - 1; index >= 0; index--) {
      const event = this.events[index];
      if (event?.type === "tool.finished") finished.add(event.callId);
      if (event?.type === "turn.ended") ended.add(event.turnId);
      if (event?.type === "assistant.message") {
        if (ended.has(event.turnId)) break;
        return event.blocks.filter((block) => block.type === "tool_call").filter((call) => !finished.has(call.id));
      }
    }
    return [];
  }

  lastDigest(topic: string): string | undefined {
    return this.last("context.added", (event) => event.topic === topic)?.digest;
  }

  private add(events: readonly SessionEvent[]): void {
    for (const event of events) {
      this.list.push(event);
      const same = this.byType.get(event.type);
      if (same) same.push(event);
      else this.byType.set(event.type, [event]);
    }
  }
}
