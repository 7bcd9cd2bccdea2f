import type { ToolCall, ToolResult } from "../../protocol/content/content.ts";
import { oneLine } from "../../protocol/text.ts";
import type { Database } from "./sqlite/database.ts";

const KEPT_CALLS = 20_000;
const LONGEST_TEXT = 200;

export interface CallOrigin {
  caller: string;
  sessionId?: string;
  folder: string;
}

export interface LoggedCall extends Omit<CallOrigin, "sessionId"> {
  sessionId: string | null;
  at: number;
  tool: string;
  summary: string;
  ok: 0 | 1;
  ms: number;
  /** Of the result. */
  bytes: number;
}

/** The latest tool calls, by a model or without one. */
export class CallStore {
  constructor(private readonly db: Database) {}

  record({ caller, sessionId, folder }: CallOrigin, calls: ToolCall[], results: ToolResult[]): void {
    const at = Date.now();
    this.db.eventually(() => {
      let id = 0;
      for (const [index, { summary, ok, ms, text }] of results.entries()) {
        id = this.db.run(
          "INSERT INTO calls (at, caller, session_id, folder, tool, summary, ok, ms, bytes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
          at,
          caller,
          sessionId,
          folder,
          oneLine(calls[index]?.tool ?? "", LONGEST_TEXT),
          oneLine(summary, LONGEST_TEXT),
          Number(ok),
          ms,
          Buffer.byteLength(text),
        );
      }
      this.db.run("DELETE FROM calls WHERE id <= ?", id - KEPT_CALLS);
    });
  }

  /** The last calls in a folder, oldest first. */
  latest(folder: string, limit: number): LoggedCall[] {
    const sql = `SELECT at, caller, session_id AS sessionId, folder, tool, summary, ok, ms, bytes FROM calls
      WHERE folder = ? ORDER BY id DESC LIMIT ?`;
    return this.db.rows<LoggedCall>(sql, folder, limit).reverse();
  }
}
