import type { Parent } from "../../protocol/content/event-parts.ts";
import type { SessionInfo } from "../../protocol/methods/methods.ts";
import type { AgentProfile } from "../../protocol/settings/profile.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { type CostRow, costOf } from "./ledger.ts";
import { excerpt, matchExpression, searchableText, updateIndex } from "./search.ts";
import type { Database } from "./sqlite/database.ts";
import { idByPrefix } from "./sqlite/ids.ts";
import { waitsFor, withDescendants } from "./sqlite/lineage.ts";

export interface Session {
  id: string;
  cwd: string;
  settings: SessionSettings;
  profile: AgentProfile;
  parent: Parent | null;
  prefixHash: string | undefined;
  turnId: string | undefined;
  seq: number;
}

export interface SessionFilter {
  cwd?: string;
  /** Only the sessions that work in one of these. */
  folders?: string[];
  query?: string;
  inTurn?: boolean;
  unseen?: boolean;
  inWorktree?: boolean;
  /** Only the sessions that have a worktree of this project. */
  project?: string;
  parentId?: string;
  limit: number;
  cursor?: number;
}

/** The fields that the query gives as JSON, or as null. */
const NESTED = ["goal", "rest", "watching", "worktree", "landing"] as const;
type Nested = (typeof NESTED)[number];

type InfoRow = Omit<SessionInfo, "turnId" | "parentId" | "cost" | "outcome" | "reason" | Nested> &
  CostRow &
  Record<"turnId" | "parentId" | "ending" | Nested, string | null> & { recency: number; hit?: number };

const INFO = `s.id AS sessionId, title, cwd, turn_id AS turnId, s.seq, created_at AS createdAt,
  updated_at AS updatedAt, recency, parent ->> 'sessionId' AS parentId, known_usd AS knownUsd, unpriced,
  (SELECT count(*) FROM prompts p WHERE p.session_id = s.id AND queued) AS queued,
  (SELECT json_object('outcome', status, 'reason', reason) FROM outcomes o WHERE o.session_id = s.id) AS ending,
  (SELECT json_object('command', command, 'tries', tries, 'checks', checks, 'isMet', json(iif(is_met, 'true', 'false')))
    FROM goals g WHERE g.session_id = s.id) AS goal,
  (SELECT json_patch('{}', json_object('reason', reason, 'until', until, 'needsClient', json(iif(needs_client, 'true', 'false'))))
    FROM rests r WHERE turn_id IS NOT NULL AND r.session_id IN ${withDescendants("s.id")}) AS rest,
  (SELECT json_patch('{}', json_object('count', count(*) OVER (), 'on', terms -> 'on', 'nextAt', next_at, 'problem', problem))
    FROM watches w WHERE w.session_id = s.id ORDER BY problem IS NULL, next_at NULLS LAST, w.rowid) AS watching,
  (SELECT json_patch('{}', json_object('root', root, 'branch', branch, 'base', base, 'port', port, 'state', state, 'groupId', group_id))
    FROM worktrees t WHERE t.session_id = s.id AND state != 'preparing') AS worktree,
  (SELECT json_patch('{}', json_object('step', step, 'status', status, 'reason', reason))
    FROM landings l WHERE l.session_id = s.id) AS landing,
  CASE WHEN turn_id IS NULL THEN 'idle'
    WHEN EXISTS (SELECT 1 FROM approvals a WHERE decision IS NULL AND ${waitsFor("s.id")}) THEN 'waiting'
    ELSE 'running' END AS state`;

const HITS = `(SELECT session_id, max(e.id) AS hit FROM search JOIN events e ON e.id = search.rowid
  WHERE search MATCH ? GROUP BY session_id)`;

export class SessionStore {
  constructor(private readonly db: Database) {}

  /** Takes an id or a unique prefix of one. */
  get(idOrPrefix: string): Session {
    const sql = `SELECT json_object('id', id, 'cwd', cwd, 'settings', json(settings), 'profile', json(profile),
      'parent', json(parent), 'prefixHash', prefix_hash, 'turnId', turn_id, 'seq', seq) AS json
      FROM sessions WHERE id = ? AND NOT hidden`;
    const row = this.db.row<{ json: string }>(sql, idOrPrefix);
    if (!row) return this.get(idByPrefix(this.db, "sessions", idOrPrefix));
    const session: Session = this.db.parse(row.json);
    return { ...session, prefixHash: session.prefixHash ?? undefined, turnId: session.turnId ?? undefined };
  }

  info(idOrPrefix: string): SessionInfo {
    const id = idByPrefix(this.db, "sessions", idOrPrefix);
    return infoOf(this.db.row(`SELECT ${INFO} FROM sessions s WHERE id = ?`, id) as InfoRow);
  }

  list({ cwd, folders, query, inTurn, unseen, inWorktree, project, parentId, limit, cursor }: SessionFilter): {
    sessions: SessionInfo[];
    nextCursor?: number;
  } {
    if (query) updateIndex(this.db);
    const family = parentId
      ? "AND s.id IN (SELECT descendant FROM lineage WHERE ancestor = ?)"
      : query || inWorktree
        ? ""
        : "AND parent IS NULL";
    const rows = this.db.rows<InfoRow>(
      `SELECT ${INFO} ${query ? `, hit FROM ${HITS} JOIN sessions s ON s.id = session_id` : "FROM sessions s"}
       WHERE NOT hidden AND recency < ? ${cwd ? "AND cwd = ?" : ""} ${inTurn ? "AND turn_id IS NOT NULL" : ""}
       ${unseen ? "AND s.id IN (SELECT session_id FROM outcomes)" : ""}
       ${inWorktree ? "AND s.id IN (SELECT session_id FROM worktrees WHERE state = 'open')" : ""}
       ${project ? "AND s.id IN (SELECT session_id FROM worktrees WHERE project = ?)" : ""}
       ${folders ? "AND cwd IN (SELECT value FROM json_each(?))" : ""} ${family} ORDER BY recency DESC LIMIT ?`,
      ...(query ? [matchExpression(query)] : []),
      cursor ?? Number.MAX_SAFE_INTEGER,
      ...(cwd ? [cwd] : []),
      ...(project ? [project] : []),
      ...(folders ? [JSON.stringify(folders)] : []),
      ...(parentId ? [this.get(parentId).id] : []),
      limit + 1,
    );
    const page = rows.slice(0, limit);
    return {
      sessions: page.map((row) => ({ ...infoOf(row), match: query && this.matchIn(row.hit, query) })),
      nextCursor: rows.length > limit ? page.at(-1)?.recency : undefined,
    };
  }

  folders(): string[] {
    return this.db.rows<{ cwd: string }>("SELECT DISTINCT cwd FROM sessions").map(({ cwd }) => cwd);
  }

  /** Where each session works. */
  places(): { id: string; cwd: string; turnId: string | null }[] {
    return this.db.rows("SELECT id, cwd, turn_id AS turnId FROM sessions WHERE NOT hidden ORDER BY created_at");
  }

  inTurn(): string[] {
    return this.db
      .rows<{ id: string }>("SELECT id FROM sessions WHERE turn_id IS NOT NULL AND NOT hidden")
      .map((row) => row.id);
  }

  /** The session's id, and those of all the sub-agents below it. */
  withDescendants(id: string): string[] {
    return this.db
      .rows<{ id: string }>(`SELECT id FROM sessions WHERE id IN ${withDescendants("?")}`, id, id)
      .map((row) => row.id);
  }

  /** Nothing lists or opens a hidden session, and the next start discards it. */
  setHidden(id: string, isHidden: boolean): void {
    this.db.run("UPDATE sessions SET hidden = ? WHERE id = ?", Number(isHidden), id);
  }

  /** Hides a session for good, and drops all that leads to it. What is large is left for `LogStore.discard`. */
  retire(id: string): void {
    this.setHidden(id, true);
    for (const table of ["landings", "worktrees", "watches", "outcomes", "lasting_turns", "rests", "relays", "imports"])
      this.db.run(`DELETE FROM ${table} WHERE session_id = ?`, id);
    this.db.run("DELETE FROM lineage WHERE ancestor = ? OR descendant = ?", id, id);
    this.db.run("UPDATE logs SET session_id = NULL WHERE session_id = ?", id);
    this.db.run("UPDATE watches SET target_id = NULL WHERE target_id = ?", id);
  }

  /** Only for a short session, since it blocks. */
  delete(id: string): void {
    this.db.transaction(() => {
      this.db.run("DELETE FROM search WHERE rowid IN (SELECT id FROM events WHERE session_id = ?)", id);
      this.db.run("DELETE FROM sessions WHERE id = ?", id);
    });
  }

  private matchIn(eventId: number | undefined, query: string): string {
    const { json } = this.db.row("SELECT json FROM events WHERE id = ?", eventId) as { json: string };
    return excerpt(searchableText(this.db.parse(json)) ?? "", query);
  }
}

function infoOf(row: InfoRow): SessionInfo {
  const { recency: _recency, hit: _hit, turnId, parentId, knownUsd, unpriced, ending, ...info } = row;
  const nested = Object.fromEntries(NESTED.map((name) => [name, row[name] ? JSON.parse(row[name]) : undefined]));
  const { outcome, reason }: Pick<SessionInfo, "outcome" | "reason"> = JSON.parse(ending ?? "{}");
  return {
    ...info,
    outcome,
    reason: reason ?? undefined,
    ...(nested as { [Name in Nested]: SessionInfo[Name] }),
    turnId: turnId ?? undefined,
    parentId: parentId ?? undefined,
    cost: costOf({ knownUsd, unpriced }),
  };
}
