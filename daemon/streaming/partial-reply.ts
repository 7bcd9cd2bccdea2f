import type { Delta } from "../../protocol/events/events.ts";
import { tail } from "../../protocol/text.ts";

/** How much of each kind is kept for a subscriber that joins or falls behind. */
const KEPT: Record<Delta["kind"], number> = {
  text: Number.POSITIVE_INFINITY,
  thinking: Number.POSITIVE_INFINITY,
  tool_input: 256,
  output: 8192,
  fault: 8192,
};

export type Offsets = Partial<Record<Delta["kind"], number>>;

/** What has streamed in one session since the last event that stands for it. */
export class PartialReply {
  private readonly streams = new Map<Delta["kind"], Delta>();

  constructor(private readonly sessionId: string) {}

  add(kind: Delta["kind"], text: string, tool?: string): Delta {
    const { sessionId } = this;
    const before = this.streams.get(kind) ?? { text: "", offset: 0 };
    const end = before.offset + before.text.length + text.length;
    const kept = tail(before.text + text, KEPT[kind]);
    this.streams.set(kind, { sessionId, kind, text: kept, offset: end - kept.length, tool });
    const live = kind === "output" ? tail(text, KEPT.output) : text;
    return { sessionId, kind, text: live, offset: end - live.length, tool };
  }

  /** The deltas that bring a subscriber from what it has been sent up to now. */
  since(sent: Offsets): Delta[] {
    return [...this.streams.values()].flatMap((stream) => {
      const known = sent[stream.kind];
      const offset = Math.max(stream.offset, known ?? 0);
      const text = stream.text.slice(offset - stream.offset);
      return text || known === undefined ? [{ ...stream, offset, text }] : [];
    });
  }
}
