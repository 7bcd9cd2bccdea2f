import type { Denial } from "../../protocol/content/event-parts.ts";
import type { EventOf, SessionEvent } from "../../protocol/events/events.ts";
import type { Database } from "./sqlite/database.ts";
import { withDescendants } from "./sqlite/lineage.ts";

/** What people must be told of how turns ended. */
export class OutcomeStore {
  constructor(private readonly db: Database) {}

  /** What was refused with no person's answer since the session's last turn began, there and in its sub-agents. */
  denials(sessionId: string): Denial[] {
    const family = withDescendants("?");
    const start = "(SELECT id FROM events WHERE session_id = ? AND type = 'turn.started' ORDER BY seq DESC LIMIT 1)";
    // The index is by `seq`, so a bound on `id` alone would go through every result of a long session.
    const lastBefore = `(SELECT seq FROM events WHERE session_id = s.id AND id <= ${start} ORDER BY seq DESC LIMIT 1)`;
    const sql = `SELECT e.id, e.json, NULL AS kind FROM approvals a JOIN events e USING (session_id, seq)
        WHERE a.session_id IN ${family} AND a.decision = 'deny' AND a.decided_by = 'hearth' AND e.id > ${start}
      UNION ALL
      SELECT e.id, e.json, iif(s.parent IS NULL, NULL, s.profile ->> '$.agent.id')
        FROM sessions s CROSS JOIN events e ON s.id = e.session_id
        WHERE s.id IN ${family} AND e.type = 'tool.finished' AND e.seq > coalesce(${lastBefore}, 0)
          AND instr(e.json, '"denied":{')
      ORDER BY 1`;
    return this.db
      .rows<{ json: string; kind: string | null }>(sql, ...Array<string>(6).fill(sessionId))
      .flatMap(({ json, kind }) => denialsIn(this.db.parse(json), kind));
  }

  /** Drops the session's outcome. With a `turnId`, only if the outcome is that turn's. */
  markSeen(sessionId: string, turnId?: string): void {
    this.db.run("DELETE FROM outcomes WHERE session_id = ? AND turn_id = coalesce(?, turn_id)", sessionId, turnId);
  }
}

/** `kind` is that of the sub-agent whose call finished. */
function denialsIn(event: EventOf<"approval.requested" | "tool.finished">, kind: string | null): Denial[] {
  if (event.type === "approval.requested") {
    const { tool, summary, agent, question } = event;
    return question ? [] : [{ tool, summary, by: "unattended", agent }];
  }
  const agent = kind === null ? undefined : `${kind} ${event.sessionId.slice(0, 8)}`;
  return (event.calls ?? [event]).flatMap(({ summary, details }) =>
    details?.denied ? { ...details.denied, summary, agent } : [],
  );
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
