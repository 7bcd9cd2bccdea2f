import type { Role, Rule } from "../../../protocol/content/event-parts.ts";
import { type Effect, textOf } from "../../../protocol/settings/permissions.ts";
import type { Database } from "../sqlite/database.ts";
import { withDescendants } from "../sqlite/lineage.ts";

export class PermissionStore {
  constructor(private readonly db: Database) {}

  /** The folders that rules are saved under. */
  roots(): string[] {
    return this.db.rows<{ root: string }>("SELECT DISTINCT root FROM project_rules").map(({ root }) => root);
  }

  ofProject(root: string): { effect: Effect; rule: string }[] {
    return this.db.rows("SELECT effect, rule FROM project_rules WHERE root = ? ORDER BY rowid", root);
  }

  save(root: string, effect: Effect, rule: string): void {
    this.db.run("INSERT OR IGNORE INTO project_rules VALUES (?, ?, ?)", root, rule, effect);
  }

  remove(root: string, rule: string): void {
    this.db.run("DELETE FROM project_rules WHERE root = ? AND rule = ?", root, rule);
  }

  /** What an answer of "always" to this approval would allow. */
  offeredBy(approvalId: string): Rule[] {
    const rows = this.db.rows<{ rules: string }>("SELECT rules FROM approvals WHERE id = ?", approvalId);
    return rows.flatMap(({ rules }) => this.db.parse<Rule[]>(rules));
  }

  /** Takes a rule out of the answers of "always" in a session and its sub-agents. */
  revoke(sessionId: string, rule: string): void {
    const sql = `SELECT id FROM approvals WHERE session_id IN ${withDescendants("?")} AND decision = 'always'`;
    for (const { id } of this.db.rows<{ id: string }>(sql, sessionId, sessionId)) {
      const kept = this.offeredBy(id).filter((granted) => textOf(granted) !== rule);
      this.db.run("UPDATE approvals SET rules = ? WHERE id = ?", JSON.stringify(kept), id);
    }
  }

  /** Who has chosen a mode for the session since that prompt was sent. */
  modeChoosers(sessionId: string, promptId: string): Role[] {
    const rows = this.db.rows<{ json: string }>(
      `SELECT json FROM events WHERE session_id = ? AND type = 'session.updated'
       AND seq > (SELECT seq FROM prompts WHERE session_id = ? AND id = ?)`,
      sessionId,
      sessionId,
      promptId,
    );
    return rows.flatMap(({ json }) => this.db.parse<{ modeChosenBy?: Role }>(json).modeChosenBy ?? []);
  }
}
