import * as z from "zod";
import type { SessionEvent } from "../../../protocol/events/events.ts";
import { head, oneLine, plural } from "../../../protocol/text.ts";
import { NOTE_ROOM } from "../../../tools/budget.ts";
import { defineTool, ToolError, type ToolOutput } from "../../../tools/tool.ts";
import { excerpt, searchableText } from "../../store/search.ts";
import type { AgentHost, AgentTool } from "./agent-tool.ts";

const MOST_HITS = 20;
const EXCERPT_LENGTH = 400;

export const recall: AgentTool = defineTool({
  name: "recall",
  description: "Search the part of this conversation that a summary replaced, or read one entry of it whole.",
  level: "read",
  input: z.strictObject({
    query: z.string().min(1).max(1000).optional().describe("Words that an entry must hold"),
    entry: z.int().optional().describe("A number from a search"),
    offset: z.int().min(0).optional(),
  }),
  prepare: ({ query, entry, offset = 0 }, { past, budget }) => ({
    summary: `recall ${entry === undefined ? oneLine(query ?? "", 80) : `#${entry}`}`,
    execute() {
      // A stub names its call in `query`, which every stored definition of this tool has.
      const event = entry === undefined ? past.resultOf(query ?? "") : past.get(entry);
      return event || entry !== undefined ? read(event, entry, offset, budget - NOTE_ROOM) : search(past, query);
    },
  }),
});

function search(past: AgentHost["past"], query: string | undefined): ToolOutput {
  if (query === undefined) throw new ToolError("Give a query or an entry.");
  const hits = past.search(query, MOST_HITS);
  const lines = hits.map(
    (hit) => `#${hit.seq} ${speakerOf(hit)}: ${excerpt(searchableText(hit) ?? "", query, EXCERPT_LENGTH)}`,
  );
  if (hits.length === MOST_HITS) lines.push("[There may be more. Add a word to narrow it.]");
  return {
    text: lines.join("\n") || "Nothing that a summary replaced has all of those words.",
    outcome: plural(hits.length, "entry", "entries"),
    details: { counts: { entries: hits.length } },
  };
}

function read(event: SessionEvent | undefined, entry: number | undefined, offset: number, room: number): ToolOutput {
  const whole = event && searchableText(event);
  if (!whole) throw new ToolError(`There is no entry ${entry}. Find one with a query.`);
  const text = head(whole.slice(offset), room);
  const next = offset + text.length;
  const rest = next < whole.length ? `\n[More remains. Go on with offset ${next}.]` : "";
  return {
    text: `${speakerOf(event)}:\n${text}${rest}`,
    images: event.type === "tool.finished" && offset === 0 ? event.images : undefined,
    outcome: plural(text.length, "character"),
    details: { counts: { characters: text.length }, hasMore: next < whole.length },
  };
}

function speakerOf(event: SessionEvent): string {
  if (event.type === "tool.finished") return `result of ${oneLine(event.summary, 80)}`;
  return event.type === "assistant.message" ? "you" : "user";
}
