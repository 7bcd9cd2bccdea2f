import { head, plural } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";
import { ToolError, type ToolOutput } from "../tool.ts";

/** What `offset` and `limit` count in a document, and the characters that the result may take. */
export interface Span {
  first: number;
  limit: number;
  budget: number;
}

/** As many of a document's pages or cells as fit. `texts` starts with the span's first, and is read no further than needed. */
export function showSections(unit: "page" | "cell", texts: Iterable<string>, total: number, span: Span): ToolOutput {
  const { first, limit, budget } = span;
  if (first > total)
    throw new ToolError(`Offset ${first} is past the end: it counts ${unit}s, and the file has ${total}.`);
  const shown: string[] = [];
  const notes: string[] = [];
  let room = Math.max(1, budget - NOTE_ROOM);
  for (const text of texts) {
    if (shown.length === limit || (shown.length > 0 && text.length > room)) break;
    shown.push(head(text, room));
    if (text.length > room)
      notes.push(`[${text.length - room} more characters of this ${unit} do not fit the result.]`);
    room -= text.length + 1;
  }
  const last = first + shown.length - 1;
  const hasMore = last < total;
  if (hasMore)
    notes.push(
      `[Shown: ${unit}s ${first}-${last} of ${total}. Continue with offset=${last + 1}, which counts ${unit}s.]`,
    );
  return {
    text: [...shown, ...notes].join("\n"),
    outcome: plural(shown.length, unit),
    details: { counts: { [`${unit}s`]: shown.length }, hasMore },
  };
}
