import type { WatchInfo, WatchOrder } from "../../protocol/content/watch.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { Mode } from "../../protocol/settings/permissions.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import type { Prompt } from "./prompts.ts";
import type { KeptCaller } from "./rights/kept-caller.ts";
import type { Database, Value } from "./sqlite/database.ts";

export interface WatchTerms extends Omit<WatchOrder, "expiresSeconds"> {
  setBy: WatchInfo["setBy"];
  caller: KeptCaller;
  server: Pick<Prompt, "server" | "serverVariable">;
  settings: SessionSettings;
  /** The mode of whoever set it, and that of its session then. */
  mode: Mode;
  sessionMode: Mode;
  /** For a file that is named through a symbolic link: the whole path as named. */
  link?: string;
  /** For a forge: the repository as it was found then, so that no later remote can move the watch. */
  repository?: { host: string; path: string; fork?: string };
}

/** The `version` of a watch on a forge. */
export interface Told {
  /** Once a watched branch has a pull request. */
  number?: number;
  remarks: string[];
  failures: string[];
  /** The heads of which the session knows that they conflict, and that they are green. */
  conflict?: string;
  green?: string;
  /** Why there is nothing more to wait for. */
  over?: string;
}

export function toldOf({ version }: Pick<Watch, "version">): Told {
  return version ? JSON.parse(version) : { remarks: [], failures: [] };
}

/** The migrations 017 and 019 say what each is. */
export interface WatchState {
  nextAt: number | null;
  path: string | null;
  version: string | null;
  happened: string | null;
  targetId: string | null;
  turnId: string | null;
  firings: number;
  target: string | null;
  problem: string | null;
}

export interface Watch extends WatchState {
  id: string;
  sessionId: string;
  terms: WatchTerms;
  expiresAt: number;
  spentUsd: number;
}

export type NewWatch = Pick<Watch, "id" | "sessionId" | "terms" | "expiresAt"> & Partial<WatchState>;

const COLUMNS: Record<keyof WatchState, string> = {
  nextAt: "next_at",
  path: "path",
  version: "version",
  happened: "happened",
  targetId: "target_id",
  turnId: "turn_id",
  firings: "firings",
  target: "target",
  problem: "problem",
};
const STATE = Object.entries(COLUMNS).map(([key, column]) => `${column} AS ${key}`);
const SELECT = `SELECT id, session_id AS sessionId, terms, expires_at AS expiresAt, spent_usd AS spentUsd, ${STATE} FROM watches`;

export class WatchStore {
  constructor(private readonly db: Database) {}

  add({ id, sessionId, terms, expiresAt, ...state }: NewWatch): void {
    const sql = "INSERT INTO watches (id, session_id, terms, expires_at) VALUES (?, ?, ?, ?)";
    this.db.run(sql, id, sessionId, JSON.stringify(terms), expiresAt);
    this.update(id, state);
  }

  update(id: string, state: Partial<WatchState>): void {
    const keys = Object.keys(state) as (keyof WatchState)[];
    const sql = `UPDATE watches SET ${keys.map((key) => `${COLUMNS[key]} = ?`)} WHERE id = ?`;
    if (keys.length > 0) this.db.run(sql, ...keys.map((key) => state[key]), id);
  }

  remove(id: string): void {
    this.db.run("DELETE FROM watches WHERE id = ?", id);
  }

  find(id: string): Watch | undefined {
    return this.select("WHERE id = ?", id)[0];
  }

  /** Takes an id or a unique prefix of one. */
  get(prefix: string): Watch {
    const [watch, another] = this.select("WHERE id >= ? AND id < ? LIMIT 2", prefix, `${prefix}~`);
    if (another) throw new HearthError("Ambiguous", `Several watches start with ${prefix}. Give more of the id.`);
    if (!watch) throw new HearthError("NotFound", `No watch has the id ${prefix}. \`hearth watch\` lists them.`);
    return watch;
  }

  list(sessionId?: string): Watch[] {
    return sessionId ? this.select("WHERE session_id = ? ORDER BY rowid", sessionId) : this.select("ORDER BY rowid");
  }

  count(): number {
    return this.db.row<{ count: number }>("SELECT count(*) AS count FROM watches")?.count ?? 0;
  }

  onJobs(): Watch[] {
    return this.select("WHERE terms ->> '$.on.job' IS NOT NULL");
  }

  onForges(): Watch[] {
    return this.select("WHERE target IS NOT NULL");
  }

  onPath(path: string): Watch[] {
    return this.select("WHERE path = ?", path);
  }

  onLink(link: string): Watch[] {
    return this.select("WHERE path IS NOT NULL AND terms ->> 'link' = ?", link);
  }

  /** The real paths that are watched, and the links that lead to them. */
  paths(): string[] {
    const sql = `SELECT path FROM watches WHERE path IS NOT NULL
      UNION SELECT terms ->> 'link' FROM watches WHERE path IS NOT NULL AND terms ->> 'link' IS NOT NULL`;
    return this.db.rows<{ path: string }>(sql).map(({ path }) => path);
  }

  due(now: number): Watch[] {
    return this.select("WHERE next_at <= ?", now);
  }

  expired(now: number): Watch[] {
    return this.select("WHERE expires_at <= ?", now);
  }

  /** When a watch is next due or expires. */
  nextTime(): number | undefined {
    const sql = `SELECT min(at) AS at FROM (SELECT min(next_at) AS at FROM watches WHERE next_at IS NOT NULL
      UNION ALL SELECT min(expires_at) FROM watches)`;
    return this.db.row<{ at: number | null }>(sql)?.at ?? undefined;
  }

  /** Those that have reached a limit. The last firing may still be running only if that limit is their number. */
  spent(): Watch[] {
    return this.select(
      "INDEXED BY watches_fired WHERE firings > 0 AND (firings >= terms ->> 'maxFirings' OR spent_usd >= terms ->> 'budgetUsd')",
    );
  }

  /** Those with something to tell, whose last firing is over. */
  ready(): Watch[] {
    return this.select(`INDEXED BY watches_ready WHERE happened IS NOT NULL
      AND NOT EXISTS (SELECT 1 FROM lasting_turns t WHERE t.turn_id = watches.turn_id)`);
  }

  private select(rest: string, ...values: Value[]): Watch[] {
    return this.db
      .rows<Omit<Watch, "terms"> & { terms: string }>(`${SELECT} ${rest}`, ...values)
      .map((row) => ({ ...row, terms: this.db.parse(row.terms) }));
  }
}

export function infoOfWatch({ id, sessionId, terms, firings, spentUsd, expiresAt, nextAt, problem }: Watch): WatchInfo {
  const {
    caller: _caller,
    server: _server,
    settings: _settings,
    mode: _mode,
    sessionMode: _then,
    link: _link,
    repository,
    ...order
  } = terms;
  return {
    watchId: id,
    sessionId,
    ...order,
    firings,
    spentUsd,
    expiresAt,
    nextAt: nextAt ?? undefined,
    problem: problem ?? undefined,
    repository: repository && `${repository.host}/${repository.path}`,
  };
}

export function projectWatches(db: Database, event: SessionEvent): void {
  if (event.type !== "turn.ended" || !event.cost) return;
  // A model's watches in one session share their budget, or setting several would multiply it.
  const shared = `UPDATE watches SET spent_usd = spent_usd + ?
    WHERE session_id = ? AND turn_id IS NOT ? AND terms ->> 'setBy' = 'model' AND EXISTS (
      SELECT 1 FROM prompts p JOIN events e USING (session_id, seq)
      WHERE p.session_id = watches.session_id AND p.id = ? AND e.json ->> 'origin' = 'watch')`;
  db.run(shared, event.cost.knownUsd, event.sessionId, event.turnId, event.turnId);
  const sql = "UPDATE watches SET spent_usd = spent_usd + ?, turn_id = NULL WHERE turn_id = ?";
  db.run(sql, event.cost.knownUsd, event.turnId);
}
