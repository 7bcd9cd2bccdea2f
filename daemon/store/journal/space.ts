import type { Database } from "../sqlite/database.ts";

const UNUSED = `NOT EXISTS (SELECT 1 FROM changes WHERE before = version)
  AND NOT EXISTS (SELECT 1 FROM changes WHERE after = version)`;

/** A full journal is cut to this share of its limit, so that not every write has to search it. */
const REFILL_FROM = 0.9;

/** How much room the journal's contents take, and the ways to give it back. */
export class JournalSpace {
  constructor(private readonly db: Database) {}

  get bytes(): number {
    return this.db.row<{ bytes: number }>("SELECT bytes FROM journal_size")?.bytes ?? 0;
  }

  /** Evicts the oldest change sets until the rest fit. Recovery needs those that are open or stuck, so they stay. */
  shrinkTo(limit: number): void {
    if (this.bytes <= limit) return;
    this.freeUnused();
    while (this.bytes > limit * REFILL_FROM) {
      const oldest = this.db.row<{ id: number }>(
        `SELECT id FROM changes CROSS JOIN change_sets ON id = change_set
         WHERE state NOT IN ('open', 'stuck') ORDER BY change_set LIMIT 1`,
      );
      if (!oldest) return;
      this.release(oldest.id);
      this.db.run("UPDATE change_sets SET state = 'evicted' WHERE id = ? AND state = 'applied'", oldest.id);
    }
  }

  /** Empties a change set but for the files in `kept`, and frees the contents that no other needs. */
  release(changeSet: number, kept: string[] = []): void {
    const sql = `DELETE FROM changes WHERE change_set = ? AND path NOT IN (SELECT value FROM json_each(?))
      RETURNING before, after`;
    for (const { before, after } of this.db.rows<Record<"before" | "after", string | null>>(
      sql,
      changeSet,
      JSON.stringify(kept),
    )) {
      this.db.run(`DELETE FROM contents WHERE version IN (?, ?) AND ${UNUSED}`, before, after);
    }
  }

  /** Frees the contents that no change set names, such as those of a deleted session. Returns how many. */
  freeUnused(): number {
    // These belong to a content whose storing was cut short.
    this.db.run("DELETE FROM pieces WHERE uses = 0");
    return this.db.rows(`DELETE FROM contents WHERE ${UNUSED} RETURNING 1`).length;
  }
}
