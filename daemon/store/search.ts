import type { SessionEvent } from "../../protocol/events/events.ts";
import { head, oneLine, tail } from "../../protocol/text.ts";
import type { Database } from "./sqlite/database.ts";

/** The index is brought up to date before each search, and otherwise after this many events. */
export const INDEXED_TOGETHER = 128;

/**
 * A damaged record is passed over, or it would stop every session; reading its own session reports it. While the
 * database cannot be written, a search goes by the index as it stands.
 */
export function updateIndex(db: Database): void {
  const sql = `SELECT id, json FROM events WHERE id > (SELECT last_event FROM search_progress)
    AND json_valid(json) ORDER BY id`;
  const rows = db.rows<{ id: number; json: string }>(sql);
  if (rows.length === 0) return;
  db.ifPossible(() => {
    for (const { id, json } of rows) {
      const text = searchableText(db.parse(json));
      if (text) db.run("INSERT INTO search (rowid, text) VALUES (?, ?)", id, text);
    }
    db.run("UPDATE search_progress SET last_event = ?", rows.at(-1)?.id);
  });
}

/** What full-text search finds an event by. */
export function searchableText(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "prompt.queued":
    case "tool.finished":
      return event.text;
    case "session.updated":
      return event.title;
    case "assistant.message":
      return event.blocks
        .flatMap((block) =>
          block.type === "tool_call" ? Object.values(block.input) : block.type === "text" && block.text,
        )
        .filter((value) => typeof value === "string")
        .join("\n");
    default:
      return undefined;
  }
}

function wordsOf(query: string): string[] {
  return query.split(/[\s\0]+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
}

/** An FTS5 query for all of the words, each as a prefix. Quoting keeps FTS5 from reading any of them as an operator. */
export function matchExpression(query: string): string {
  return (
    wordsOf(query)
      .map((word) => `"${word.replaceAll('"', '""')}"*`)
      .join(" ") || '""'
  );
}

export function excerpt(text: string, query: string, length = 120): string {
  const lower = text.toLowerCase();
  const at =
    wordsOf(query.toLowerCase())
      .map((word) => lower.indexOf(word))
      .find((index) => index >= 0) ?? 0;
  const lead = tail(head(text, at), length / 4);
  return oneLine(`${lead.length < at ? "…" : ""}${lead}${text.slice(at)}`, length);
}
