import type { Outline, OutlineStore } from "../../tools/syntax/outline.ts";
import type { Database } from "./sqlite/database.ts";

const MOST_BYTES = 64 * 1024 * 1024;
/** Little at a time, since every session's stream waits while rows are deleted. */
const BYTES_BETWEEN_PRUNES = MOST_BYTES / 128;
/** Each outline writes several pages, which lie further apart as the index grows. */
const OUTLINES_BETWEEN_CHECKPOINTS = 100;
const DAY_MS = 86_400_000;
/** What a row and its two index entries take besides the outline, roughly. */
const ROW_BYTES = 160;

/** The symbol index. All of it can be made again, so any row may go at any time. */
export class SymbolStore implements OutlineStore {
  /** Starts at zero so that a daemon's first write prunes: many short lives must not add up past the limit. */
  private bytesUntilPrune = 0;
  private written = 0;

  constructor(private readonly db: Database) {}

  get(key: string): Outline | undefined {
    const sql = "SELECT outline, used_at AS usedAt FROM symbols WHERE key = ?";
    const row = this.db.row<{ outline: string; usedAt: number }>(sql, key);
    if (!row) return undefined;
    // Use is noted once a day, so that a warm map writes nothing.
    if (row.usedAt < Date.now() - DAY_MS) {
      this.db.ifPossible(() => this.db.run("UPDATE symbols SET used_at = ? WHERE key = ?", Date.now(), key));
    }
    return this.db.parse<Outline>(row.outline);
  }

  set(key: string, outline: Outline): void {
    const json = JSON.stringify(outline);
    const bytes = Buffer.byteLength(json) + ROW_BYTES;
    if (++this.written % OUTLINES_BETWEEN_CHECKPOINTS === 0) this.db.checkpointEarly();
    this.db.ifPossible(() => {
      this.db.run("INSERT OR REPLACE INTO symbols VALUES (?, ?, ?, ?)", key, Date.now(), bytes, json);
      this.bytesUntilPrune -= bytes;
      if (this.bytesUntilPrune < 0) this.prune();
    });
  }

  /** Drops the outlines unused for `days`, and the least recently used beyond `mostBytes`. Returns what went. */
  prune({ days = 30, mostBytes = MOST_BYTES } = {}): { files: number; bytes: number } {
    const total = this.db.row<{ bytes: number }>("SELECT total(bytes) AS bytes FROM symbols")?.bytes ?? 0;
    const expiry = Date.now() - days * DAY_MS;
    const gone: number[] = [];
    let bytes = 0;
    const oldestFirst = "SELECT rowid AS id, used_at AS usedAt, bytes FROM symbols ORDER BY used_at";
    this.db.scan<{ id: number; usedAt: number; bytes: number }>(oldestFirst, [], (row) => {
      if (row.usedAt >= expiry && total - bytes <= mostBytes) return false;
      gone.push(row.id);
      bytes += row.bytes;
      return true;
    });
    this.db.run("DELETE FROM symbols WHERE rowid IN (SELECT value FROM json_each(?))", JSON.stringify(gone));
    this.bytesUntilPrune = BYTES_BETWEEN_PRUNES;
    return { files: gone.length, bytes };
  }
}
