import type { ToolCallBlock } from "../../protocol/content/content.ts";
import type { EventBody, EventOf, EventType, SessionEvent } from "../../protocol/events/events.ts";
import { withoutRewound } from "./rewind.ts";

/** The part of a session's log that its next request is made from, and the way to add to it. */
export class Transcript {
  readonly events: SessionEvent[];

  constructor(
    log: readonly SessionEvent[],
    /** The client that events are put down to. */
    private readonly by: string,
    private readonly commit: (by: string, bodies: EventBody[]) => SessionEvent[],
  ) {
    this.events = withoutRewound(log);
  }

  /** Commits the events together. */
  append(...bodies: EventBody[]): void {
    this.appendAs(this.by, ...bodies);
  }

  appendAs(by: string, ...bodies: EventBody[]): void {
    if (bodies.length > 0) this.events.push(...this.commit(by, bodies));
  }

  last<Type extends EventType>(
    type: Type,
    wanted: (event: EventOf<Type>) => boolean = () => true,
  ): EventOf<Type> | undefined {
    const isWanted = (event: SessionEvent): event is EventOf<Type> =>
      event.type === type && wanted(event as EventOf<Type>);
    return this.events.findLast(isWanted);
  }

  all<Type extends EventType>(type: Type): EventOf<Type>[] {
    return this.events.filter((event): event is EventOf<Type> => event.type === type);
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
}
