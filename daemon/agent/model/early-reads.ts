import type { ToolCallBlock, ToolResult } from "../../../protocol/content/content.ts";
import { parseToolInput, whyUnreadable } from "../../providers/common/tool-input.ts";

/** A reply that ends this soon after its call gains nothing from a head start. */
const GRACE_MS = 2;
const MOST_CALLS = 16;
/** In characters. No read has a longer input. */
const LONGEST_INPUT = 4000;

export type StreamedCall = Pick<ToolCallBlock, "name" | "input">;

/** A read that has left no trace yet. */
export interface EarlyResult {
  result: ToolResult;
  /** Counts it as made, unless the rules have changed meanwhile. Returns whether it did. */
  adopt(): boolean;
}

/** Runs a call out of turn. It gives nothing for one that must wait: a write, or one that would ask or meet a hook. */
export type ReadEarly = (call: StreamedCall) => Promise<EarlyResult | undefined>;

/**
 * Starts the reads at the head of a reply while the model writes the rest. Nothing is logged or remembered of one
 * until the reply is whole and holds that very call, so a reply that is withdrawn has had no effect.
 */
export class EarlyReads {
  private calls: { key: string; timer: NodeJS.Timeout; outcome?: ReturnType<ReadEarly> }[] = [];
  private open = { name: "", json: "" };
  private isOver = false;

  constructor(
    private readonly isRead: (call: StreamedCall) => boolean,
    private readonly read: ReadEarly,
  ) {}

  /** For each new attempt at a reply. */
  reset(): void {
    this.stop();
    [this.calls, this.open, this.isOver] = [[], { name: "", json: "" }, false];
  }

  /** Takes a piece of a call's input. Every wire streams these, and a call is whole once they make an object. */
  feed(name: string, piece: string): void {
    if (this.isOver || piece === "") return;
    const { open } = this;
    this.isOver = (open.json !== "" && open.name !== name) || open.json.length > LONGEST_INPUT;
    this.open = { name, json: open.json + piece };
    if (this.isOver || !piece.trimEnd().endsWith("}")) return;
    const call = { name, input: parseToolInput(this.open.json) };
    if (whyUnreadable(call.input) !== undefined) return;
    this.open = { name: "", json: "" };
    // What follows a write must see it.
    this.isOver = !this.isRead(call) || this.calls.length === MOST_CALLS;
    if (this.isOver) return;
    const entry: (typeof this.calls)[number] = {
      key: keyOf(call),
      timer: setTimeout(() => {
        entry.outcome = this.read(call).catch(() => undefined);
      }, GRACE_MS),
    };
    this.calls.push(entry);
  }

  /** Hands over what was started for the first of a reply's calls, as far as they are the ones that were streamed. */
  takeFor(blocks: ToolCallBlock[]): Map<ToolCallBlock, ReturnType<ReadEarly>> {
    const started = new Map<ToolCallBlock, ReturnType<ReadEarly>>();
    for (const [index, block] of blocks.entries()) {
      const { key, outcome } = this.calls[index] ?? {};
      if (!outcome || key !== keyOf(block)) break;
      started.set(block, outcome);
    }
    this.reset();
    return started;
  }

  stop(): void {
    for (const { timer } of this.calls) clearTimeout(timer);
  }
}

function keyOf({ name, input }: StreamedCall): string {
  return JSON.stringify([name, input]);
}
