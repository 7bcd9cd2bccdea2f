import type { Denial } from "../../protocol/content/event-parts.ts";
import type { EventOf, SessionEvent } from "../../protocol/events/events.ts";
import type { Database } from "./sqlite/database.ts";
import { withDescendants } from "./sqlite/lineage.ts";

/** What people must be told of how turns ended. */
export class OutcomeStore {
  constructor(private readonly db: Database) {}

  /** The requests that Hearth itself denied since the session's last turn began, there and in its sub-agents. */
  denials(sessionId: string): Denial[] {
    const sql = `SELECT e.json FROM approvals a JOIN events e USING (session_id, seq)
      WHERE a.session_id IN ${withDescendants("?")} AND a.decision = 'deny' AND a.decided_by = 'hearth'
        AND e.id > (SELECT id FROM events WHERE session_id = ? AND type = 'turn.started' ORDER BY seq DESC LIMIT 1)
      ORDER BY e.id`;
    return this.db
      .rows<{ json: string }>(sql, sessionId, sessionId, sessionId)
      .map(({ json }): EventOf<"approval.requested"> => this.db.parse(json))
      .filter(({ question }) => !question)
      .map(({ tool, summary, agent }) => ({ tool, summary, agent }));
  }

  /** Drops the session's outcome. With a `turnId`, only if the outcome is that turn's. */
  markSeen(sessionId: string, turnId?: string): void {
    this.db.run("DELETE FROM outcomes WHERE session_id = ? AND turn_id = coalesce(?, turn_id)", sessionId, turnId);
  }
}

/** Must see a `turn.ended` while its session still names the turn, which tells it from the end of a queued prompt. */
export function projectOutcome(db: Database, event: SessionEvent): void {
  if (event.type === "turn.ended" && event.status !== "cancelled") {
    // A sub-agent reports to its parent. A queued turn that completes does not cover up the failure before it.
    db.run(
      `INSERT INTO outcomes SELECT id, turn_id, ?, ? FROM sessions WHERE id = ? AND turn_id = ? AND parent IS NULL
       ON CONFLICT DO UPDATE SET turn_id = excluded.turn_id, status = excluded.status, reason = excluded.reason
         WHERE excluded.status != 'completed' OR status = 'completed'`,
      event.status,
      event.reason,
      event.sessionId,
      event.turnId,
    );
    return;
  }
  const isContinued = event.type === "prompt.queued" && event.role === "user";
  const isFork = event.type === "session.updated" && event.forkedFrom !== undefined;
  if (isContinued || isFork || event.type === "landing.queued" || event.type === "worktree.removed")
    new OutcomeStore(db).markSeen(event.sessionId);
}
