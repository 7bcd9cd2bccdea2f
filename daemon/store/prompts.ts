import type { EventOf } from "../../protocol/events/events.ts";
import type { Database } from "./sqlite/database.ts";

export type Prompt = EventOf<"prompt.queued">;

export class PromptStore {
  constructor(private readonly db: Database) {}

  get(sessionId: string, promptId: string): Prompt {
    const { json } = this.db.row(
      "SELECT json FROM prompts p JOIN events USING (session_id, seq) WHERE session_id = ? AND p.id = ?",
      sessionId,
      promptId,
    ) as { json: string };
    return this.db.parse(json);
  }

  /** The prompts that no turn has read yet, oldest first. */
  queued(sessionId: string): { id: string; turnId: string }[] {
    return this.db.rows(
      "SELECT id, turn_id AS turnId FROM prompts WHERE session_id = ? AND queued ORDER BY seq",
      sessionId,
    );
  }

  waitingSessions(): string[] {
    return this.db
      .rows<{ id: string }>(
        "SELECT DISTINCT s.id FROM prompts CROSS JOIN sessions s ON s.id = session_id WHERE queued AND NOT hidden",
      )
      .map(({ id }) => id);
  }

  turnOfKey(sessionId: string, key: string): string | undefined {
    const sql = "SELECT turn_id AS turnId FROM prompts WHERE session_id = ? AND client_key = ?";
    return this.db.row<{ turnId: string }>(sql, sessionId, key)?.turnId;
  }
}
