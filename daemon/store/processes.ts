import type { ProcessIdentity, ProcessLedger } from "../../tools/programs/processes.ts";
import type { Database } from "./sqlite/database.ts";

export interface ProcessOwner {
  sessionId?: string;
  turnId?: string;
}

export class ProcessStore {
  constructor(private readonly db: Database) {}

  ledger({ sessionId, turnId }: ProcessOwner): ProcessLedger {
    return {
      record: (identity) => {
        const sql = "INSERT OR REPLACE INTO processes VALUES (?, ?, ?, ?)";
        this.db.run(sql, identity.token, sessionId, turnId, JSON.stringify(identity));
      },
      forget: (token) => this.forget(token),
    };
  }

  /** An empty owner matches every record. */
  of({ sessionId, turnId }: ProcessOwner): ProcessIdentity[] {
    const sql =
      "SELECT json FROM processes WHERE session_id IS coalesce(?, session_id) AND turn_id IS coalesce(?, turn_id)";
    return this.db.rows<{ json: string }>(sql, sessionId, turnId).map((row) => this.db.parse(row.json));
  }

  forget(token: string): void {
    this.db.eventually(() => this.db.run("DELETE FROM processes WHERE token = ?", token));
  }
}
