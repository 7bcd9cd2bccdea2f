import type { JsonObject } from "../../protocol/content/content.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { Database } from "./sqlite/database.ts";
import { wellFormedJson } from "./sqlite/json.ts";
import { withDescendants } from "./sqlite/lineage.ts";

/** What tells one log's content from another's. */
export interface Fingerprint {
  source: string;
  digest: string;
  messages: number;
  lastAt: number;
}

export interface KnownLog extends Fingerprint {
  stamp: string;
  sessionId: string | null;
}

/** The format that a session was first written in, and its header records. */
export interface Origin {
  format: string;
  original: JsonObject[];
}

const KNOWN = "stamp, session_id AS sessionId, source, digest, messages, last_at AS lastAt";
const EVENTS_DELETED_AT_ONCE = 20;

/** The log files that Hearth has read or written, and the sessions that came from them. */
export class LogStore {
  constructor(private readonly db: Database) {}

  at(path: string): KnownLog | undefined {
    return this.db.row(`SELECT ${KNOWN} FROM logs WHERE path = ?`, path);
  }

  withDigest(digest: string): KnownLog | undefined {
    return this.db.row(`SELECT ${KNOWN} FROM logs WHERE digest = ? ORDER BY session_id IS NULL`, digest);
  }

  /** The furthest state of that log which has a session. */
  latestOf(source: string): (KnownLog & { sessionId: string }) | undefined {
    return this.db.row(
      `SELECT ${KNOWN} FROM logs WHERE source = ? AND session_id IS NOT NULL ORDER BY last_at DESC, messages DESC`,
      source,
    );
  }

  remember(path: string, { stamp, sessionId, source, digest, messages, lastAt }: KnownLog): void {
    const sql = "INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)";
    this.db.run(sql, path, stamp, sessionId, source, digest, messages, lastAt);
  }

  hasMessages(sessionId: string): boolean {
    const sql = "SELECT 1 FROM events WHERE session_id = ? AND type IN ('user.message', 'assistant.message')";
    return this.db.row(sql, sessionId) !== undefined;
  }

  originOf(sessionId: string): Origin | undefined {
    const row = this.db.row<{ origin: string }>("SELECT origin FROM imports WHERE session_id = ?", sessionId);
    return row && this.db.parse(row.origin);
  }

  /** Whether the session was imported from this log, and has had nothing but new names and settings since. */
  isMereCopy(sessionId: string, source: string): boolean {
    const sql = `SELECT 1 FROM imports i WHERE session_id = ? AND origin ->> 'source' = ? AND NOT EXISTS (
      SELECT 1 FROM events e WHERE e.session_id IN ${withDescendants("i.session_id")}
      AND e.id > last_event AND type != 'session.updated')`;
    return this.db.row(sql, sessionId, source) !== undefined;
  }

  eventsSinceImport(sessionId: string): SessionEvent[] {
    const sql = `SELECT json FROM events JOIN imports USING (session_id)
      WHERE session_id = ? AND events.id > last_event ORDER BY seq`;
    return this.db.rows<{ json: string }>(sql, sessionId).map(({ json }) => this.db.parse(json));
  }

  /** Shows an import and its sub-agents, each among the sessions that were last used at about the same time. */
  reveal(sessionId: string, source: string, origin: Origin): void {
    const family = withDescendants("?");
    const sql = `INSERT INTO imports SELECT ?, max(id), ? FROM events WHERE session_id IN ${family}`;
    this.db.run(sql, sessionId, wellFormedJson({ ...origin, source }), sessionId, sessionId);
    const members = this.db.rows<{ id: string; at: number }>(
      `SELECT id, updated_at AS at FROM sessions WHERE id IN ${family}`,
      sessionId,
      sessionId,
    );
    for (const { id, at } of members) {
      let recency = Math.min(at, Date.now()) * 1000;
      while (this.db.row("SELECT 1 FROM sessions WHERE recency = ?", recency)) recency--;
      this.db.run("UPDATE sessions SET hidden = 0, recency = ? WHERE id = ?", recency, id);
    }
  }

  /** Hides a session and its sub-agents, and hands its logs to the one that takes its place. */
  replace(oldId: string, newId: string): void {
    this.db.run(`UPDATE sessions SET hidden = 1 WHERE id IN ${withDescendants("?")}`, oldId, oldId);
    this.db.run("UPDATE logs SET session_id = ? WHERE session_id = ?", newId, oldId);
  }

  hidden(): string[] {
    return this.db.rows<{ id: string }>("SELECT id FROM sessions WHERE hidden").map(({ id }) => id);
  }

  /** Deletes hidden sessions a little at a time, so that it holds up no turn. */
  async discard(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.db.inSlices(this.discarding(ids));
  }

  private *discarding(ids: string[]): Generator<void> {
    const some = `(SELECT id FROM events WHERE session_id = ? ORDER BY seq LIMIT ${EVENTS_DELETED_AT_ONCE})`;
    for (const id of ids) {
      while (this.db.row("SELECT 1 FROM events WHERE session_id = ?", id)) {
        this.db.run(`DELETE FROM search WHERE rowid IN ${some}`, id);
        this.db.run(`DELETE FROM events WHERE id IN ${some}`, id);
        yield;
      }
      this.db.run("DELETE FROM sessions WHERE id = ?", id);
    }
  }
}
