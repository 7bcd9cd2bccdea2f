import type { Rule } from "../../../protocol/content/event-parts.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import type { Approval } from "../../../protocol/methods/methods.ts";
import type { Database } from "../sqlite/database.ts";
import { idByPrefix } from "../sqlite/ids.ts";
import { waitsFor, withDescendants } from "../sqlite/lineage.ts";

export interface ApprovalRow {
  id: string;
  sessionId: string;
  fingerprint: string;
  decision: EventOf<"approval.resolved">["decision"] | null;
  feedback: string | null;
  decidedBy: string | null;
}

const COLUMNS = "id, session_id AS sessionId, fingerprint, decision, feedback, decided_by AS decidedBy";

export class ApprovalStore {
  constructor(private readonly db: Database) {}

  get(idOrPrefix: string): ApprovalRow {
    const id = idByPrefix(this.db, "approvals", idOrPrefix);
    return this.db.row(`SELECT ${COLUMNS} FROM approvals WHERE id = ?`, id) as ApprovalRow;
  }

  forCall(sessionId: string, turnId: string, callId: string): ApprovalRow[] {
    const sql = `SELECT ${COLUMNS} FROM approvals WHERE session_id = ? AND turn_id = ? AND call_id = ?`;
    return this.db.rows(sql, sessionId, turnId, callId);
  }

  /** Those of a session include the ones that it waits for through its sub-agents. */
  open(sessionId?: string): Approval[] {
    const rows = this.db.rows<{ json: string }>(
      `SELECT json FROM approvals a INDEXED BY approvals_open CROSS JOIN events e USING (session_id, seq)
       WHERE decision IS NULL ${sessionId ? `AND ${waitsFor("?")}` : ""} ORDER BY e.id`,
      ...(sessionId ? [sessionId, sessionId] : []),
    );
    return rows.map(({ json }) => {
      const {
        type: _type,
        seq: _seq,
        at: _at,
        by: _by,
        ...approval
      }: EventOf<"approval.requested"> = this.db.parse(json);
      return approval;
    });
  }

  addDiffPart(approvalId: string, sessionId: string, part: number, text: string): void {
    const sql = "INSERT INTO approval_diffs (approval_id, session_id, part, text) VALUES (?, ?, ?, ?)";
    this.db.run(sql, approvalId, sessionId, part, text);
  }

  /** Nothing, if the approval's event holds its whole diff. */
  diffPart(approvalId: string, part: number): { text: string; parts: number } | undefined {
    const sql = `SELECT text, (SELECT count(*) FROM approval_diffs WHERE approval_id = d.approval_id) AS parts
                 FROM approval_diffs d WHERE approval_id = ? AND part = ?`;
    return this.db.row(sql, approvalId, part);
  }

  /** What answers of "always" have allowed, in the session or its sub-agents. */
  granted(sessionId: string): Rule[] {
    const sql = `SELECT rules FROM approvals WHERE session_id IN ${withDescendants("?")} AND decision = 'always'`;
    return this.db
      .rows<{ rules: string }>(sql, sessionId, sessionId)
      .flatMap((row) => this.db.parse<Rule[]>(row.rules));
  }
}
