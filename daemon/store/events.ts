import type { EventBody, EventOf, EventType, SessionEvent } from "../../protocol/events/events.ts";
import { forEachInStretches } from "../../tools/pace.ts";
import { type EventKind, project } from "./projections.ts";
import { matchExpression, updateIndex } from "./search.ts";
import type { Database } from "./sqlite/database.ts";
import { wellFormedJson } from "./sqlite/json.ts";

export interface StoredEvent {
  seq: number;
  type: EventType;
  json: string;
}

/** Parsed even when only its JSON is sent on, so that no client is sent a damaged one. */
interface ReadEvent extends StoredEvent {
  event: SessionEvent;
}

const PAGE_CHARACTERS = 256 * 1024;
const ONLY_WAITS = ["ask_user", "spawn_agents"];
/** No command that began before one of these is still running after it. */
const BETWEEN_COMMANDS: EventType[] = [
  "assistant.message",
  "approval.requested",
  "goal.checked",
  "turn.resumed",
  "turn.ended",
];
const LEAD_SESSIONS = "SELECT id, cwd FROM sessions WHERE parent IS NULL AND NOT hidden";

export class EventStore {
  constructor(private readonly db: Database) {}

  /** Appends one event and brings the derived tables up to date. The caller holds a transaction. */
  append(sessionId: string, by: string, body: EventBody, at: number, kind: EventKind = "live"): StoredEvent {
    const seq = (this.db.row<{ seq: number }>("SELECT seq FROM sessions WHERE id = ?", sessionId)?.seq ?? 0) + 1;
    const event: SessionEvent = { ...body, sessionId, seq, at, by };
    const json = wellFormedJson(event);
    project(this.db, event, kind, () =>
      this.db.run(
        "INSERT INTO events (session_id, seq, type, json) VALUES (?, ?, ?, ?)",
        sessionId,
        seq,
        body.type,
        json,
      ),
    );
    return { seq, type: body.type, json };
  }

  /** The next events after `seq`: a bounded amount, but at least one if there is any. */
  page(sessionId: string, after: number): ReadEvent[] {
    const events: ReadEvent[] = [];
    let size = 0;
    this.db.scan<StoredEvent>(
      "SELECT seq, type, json FROM events WHERE session_id = ? AND seq > ? ORDER BY seq",
      [sessionId, after],
      (row) => {
        events.push({ ...row, event: this.db.parse(row.json) });
        size += row.json.length;
        return size < PAGE_CHARACTERS;
      },
    );
    return events;
  }

  /** The last events before `before`, oldest first: at most `limit` and a bounded amount, but one if there is any. */
  pageBefore(sessionId: string, before: number, limit: number, type?: string): SessionEvent[] {
    const events: SessionEvent[] = [];
    let size = 0;
    this.db.scan<{ json: string }>(
      `SELECT json FROM events WHERE session_id = ? ${type ? "AND type = ?" : ""} AND seq < ? ORDER BY seq DESC LIMIT ?`,
      [sessionId, ...(type ? [type] : []), before, limit],
      ({ json }) => {
        events.push(this.db.parse(json));
        size += json.length;
        return size < PAGE_CHARACTERS;
      },
    );
    return events.reverse();
  }

  *forwards(sessionId: string, after = 0): Generator<SessionEvent> {
    for (const { event } of this.withJson(sessionId, after)) yield event;
  }

  *withJson(sessionId: string, after = 0): Generator<ReadEvent> {
    for (let page = this.page(sessionId, after); page.length > 0; page = this.page(sessionId, after)) {
      after = page.at(-1)?.seq ?? after;
      yield* page;
    }
  }

  /** A log's events of some types up to `seq`, read with other clients served in between. */
  async upTo(sessionId: string, seq: number, types: EventType[]): Promise<SessionEvent[]> {
    const sql = `SELECT seq FROM events INDEXED BY events_by_type
      WHERE session_id = ? AND type IN (SELECT value FROM json_each(?)) AND seq <= ? ORDER BY seq`;
    const events: SessionEvent[] = [];
    await forEachInStretches(this.db.rows<{ seq: number }>(sql, sessionId, JSON.stringify(types), seq), (row) => {
      const event = this.get(sessionId, row.seq);
      if (event) events.push(event);
    });
    return events;
  }

  get(sessionId: string, seq: number): SessionEvent | undefined {
    const row = this.db.row<{ json: string }>(
      "SELECT json FROM events WHERE session_id = ? AND seq = ?",
      sessionId,
      seq,
    );
    return row && this.db.parse(row.json);
  }

  ofType<Type extends EventType>(sessionId: string, type: Type): EventOf<Type>[] {
    const sql = "SELECT json FROM events WHERE session_id = ? AND type = ? ORDER BY seq";
    return this.db.rows<{ json: string }>(sql, sessionId, type).map(({ json }) => this.db.parse(json));
  }

  /** The projects that the session's requests were made in, those that a fork took over too. */
  projectsOf(sessionId: string): string[] {
    const sql = `SELECT DISTINCT json ->> 'project' AS project FROM events
      WHERE session_id = ? AND type = 'request.served' AND json_valid(json)`;
    return this.db.rows<{ project: string }>(sql, sessionId).map(({ project }) => project);
  }

  /** The sessions, sub-agents aside, with an event that holds all of the words. */
  sessionsWith(query: string): { id: string; cwd: string }[] {
    updateIndex(this.db);
    const hits = "SELECT session_id FROM search JOIN events e ON e.id = search.rowid WHERE search MATCH ?";
    return this.db.rows(`${LEAD_SESSIONS} AND id IN (${hits})`, matchExpression(query));
  }

  /** The sessions, sub-agents aside, whose ids start so. */
  sessionsNamed(start: string): { id: string; cwd: string }[] {
    return this.db.rows(`${LEAD_SESSIONS} AND instr(id, ?) = 1`, start);
  }

  /** The wanted events of these sessions that hold all of the words, the best match first. `before` is a `seq`. */
  search(
    sessionIds: string[],
    query: string,
    { before = Number.MAX_SAFE_INTEGER, limit }: { before?: number; limit: number },
    isWanted: (event: SessionEvent) => boolean,
  ): SessionEvent[] {
    updateIndex(this.db);
    const sql = `SELECT json FROM search CROSS JOIN events e ON e.id = search.rowid
      WHERE search MATCH ? AND session_id IN (SELECT value FROM json_each(?)) AND seq < ? ORDER BY rank`;
    const found: SessionEvent[] = [];
    this.db.scan<{ json: string }>(sql, [matchExpression(query), JSON.stringify(sessionIds), before], ({ json }) => {
      const event: SessionEvent = this.db.parse(json);
      if (isWanted(event)) found.push(event);
      return found.length < limit;
    });
    return found;
  }

  /** Whether a command of the session's, or its goal's check, was running at that time. */
  ranCommandAt(sessionId: string, time: number): boolean {
    const over = new Set<string>();
    let isFound = false;
    this.backwards(sessionId, (event) => {
      if (event.at > time) return true;
      if (event.type === "tool.finished" || event.type === "tool.progressed") over.add(event.callId);
      if (event.type === "tool.started") isFound = !over.has(event.callId) && !ONLY_WAITS.includes(event.tool);
      isFound ||= event.type === "goal.checking";
      return !isFound && !BETWEEN_COMMANDS.includes(event.type);
    });
    return isFound;
  }

  /** Visits events from the newest back, until `wanted` returns false. */
  backwards(sessionId: string, wanted: (event: SessionEvent) => boolean): void {
    this.db.scan<{ json: string }>(
      "SELECT json FROM events WHERE session_id = ? ORDER BY seq DESC",
      [sessionId],
      (row) => wanted(this.db.parse(row.json)),
    );
  }
}
