import { streamedText } from "../../../protocol/content/reply-text.ts";
import type { Change, ChangeOf } from "../../core/view/view.ts";
import { isShownOtherwise, resultLines } from "./call-lines.ts";
import { Feed } from "./feed.ts";

/** A long text in parts, each of which can be drawn without the others. */
export interface Pages {
  readonly count: number;
  linesOf(part: number, width: number): string[];
  /** A cheap test that spares a search the drawing of most parts. `word` is in lower case. */
  mayHold(part: number, word: string): boolean;
}

/** A session's changes, in parts that start at a turn or a reply. Nothing is drawn until it is looked at. */
export class Transcript {
  readonly results: ChangeOf<"tool.finished">[] = [];
  private readonly parts: Change[][] = [[]];
  private readonly reverts = new Set<string>();

  add(change: Change): void {
    if (change.type === "turn.started" || change.type === "assistant.message") this.parts.push([]);
    if (change.type === "review.reverted") this.reverts.add(change.revertId);
    if (change.type === "tool.finished" && !isShownOtherwise(change)) this.results.push(change);
    if (change.type !== "request.served") this.parts.at(-1)?.push(change);
  }

  /** All of the session so far, with thinking and whole results. */
  whole(self: string): Pages {
    return {
      count: this.parts.length,
      linesOf: (part, width) => {
        const printed: string[][] = [];
        const out = { width, print: (lines: string[]) => printed.push(lines) };
        const feed = new Feed({ self, thinking: true, verbose: true }, out, this.reverts);
        for (const change of this.parts[part] ?? []) feed.show(unstreamed(change));
        return printed.flat();
      },
      mayHold: (part, word) => JSON.stringify(this.parts[part]).toLowerCase().includes(word),
    };
  }

  result(index: number): Pages {
    const result = this.results[index];
    return {
      count: 1,
      linesOf: (_part, width) => (result ? resultLines(result, width, { isWhole: true }) : []),
      mayHold: () => true,
    };
  }
}

/** The change as it would be had no delta come before it. */
function unstreamed(change: Change): Change {
  if (change.type === "assistant.message") return { ...change, rest: streamedText(change.blocks) };
  return change.type === "assistant.withdrawn" ? { ...change, rest: change } : change;
}
