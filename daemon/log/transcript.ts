import type { ToolCallBlock } from "../../protocol/content/content.ts";
import type { EventBody, EventOf, EventType, SessionEvent } from "../../protocol/events/events.ts";
import { atOnce, inStretches, type Steps } from "../../tools/pace.ts";
import type { Conversation } from "./conversation.ts";

/** The part of a session's log that its next request is made from, and the way to add to it. */
export class Transcript {
  private loaded: Conversation | undefined;

  constructor(
    private readonly reading: () => Steps<Conversation>,
    /** The client that events are put down to. */
    private readonly by: string,
    private readonly commit: (by: string, bodies: EventBody[]) => SessionEvent[],
  ) {}

  /** Reads the log with other clients served in between. Otherwise its first use reads it in one go. */
  async load(): Promise<void> {
    const read = await inStretches(this.reading());
    this.loaded ??= read;
  }

  /** False after a `load` that failed, as on a damaged log. Any use but `append` would then fail too. */
  get isLoaded(): boolean {
    return this.loaded !== undefined;
  }

  private get conversation(): Conversation {
    this.loaded ??= atOnce(this.reading());
    return this.loaded;
  }

  get events(): readonly SessionEvent[] {
    return this.conversation.events;
  }

  /** Commits the events together. */
  append(...bodies: EventBody[]): void {
    this.appendAs(this.by, ...bodies);
  }

  appendAs(by: string, ...bodies: EventBody[]): void {
    if (bodies.length === 0) return;
    for (const event of this.commit(by, bodies)) this.loaded?.add(event);
  }

  last<Type extends EventType>(
    type: Type,
    wanted: (event: EventOf<Type>) => boolean = () => true,
  ): EventOf<Type> | undefined {
    return this.all(type).findLast(wanted);
  }

  /** The list may grow with the transcript. */
  all<Type extends EventType>(type: Type): readonly EventOf<Type>[] {
    return this.conversation.all(type);
  }

  lastOf<Type extends EventType>(...types: Type[]): EventOf<Type> | undefined {
    const lasts = types.flatMap((type) => this.all(type).slice(-1)) as SessionEvent[];
    return lasts.sort((a, b) => b.seq - a.seq)[0] as EventOf<Type> | undefined;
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
