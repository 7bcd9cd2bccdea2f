import { setImmediate } from "node:timers/promises";
import type { Usage } from "../../protocol/content/content.ts";
import type { CacheMiss, Cost, ServedRequest, UsageGrouping, UsageTotal } from "../../protocol/content/cost.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import type { Database, Value } from "./sqlite/database.ts";
import { withDescendants } from "./sqlite/lineage.ts";

export interface LedgerFilter {
  since: number;
  sessionId?: string;
  /** Without `sessionId`: only what was spent in one of these. */
  projects?: string[];
}

export interface CostRow {
  knownUsd: number;
  unpriced: number;
}

type Tokens = Omit<Usage, "estimated">;
/** `replyInput` and `replyCacheRead` leave keep-warm requests out. */
type Sums = CostRow &
  Tokens & { requests: number; savedUsd: number | null; replyInput: number; replyCacheRead: number };
type RequestRow = CostRow &
  Tokens &
  Pick<ServedRequest, "requestId" | "purpose" | "provider" | "model" | "prefixHash"> & {
    at: number;
    estimated: number;
    savedUsd: number | null;
    expiresAt: number | null;
    miss: CacheMiss | null;
  };

const COST = "total(known_usd) AS knownUsd, total(unpriced) AS unpriced";
const SUMS = `count(*) AS requests, ${COST}, sum(saved_usd) AS savedUsd,
  total(input) AS input, total(output) AS output, total(cache_read) AS cacheRead, total(cache_write) AS cacheWrite,
  total(cache_read) FILTER (WHERE purpose != 'warm') AS replyCacheRead,
  total(input + cache_read + cache_write) FILTER (WHERE purpose != 'warm') AS replyInput`;

/** For the rows of one day. */
const GROUPINGS: Record<UsageGrouping, { key: string; groupBy: string }> = {
  day: { key: "date(min(at) / 1000, 'unixepoch', 'localtime')", groupBy: "" },
  project: { key: "project", groupBy: "GROUP BY key" },
  model: { key: "provider || '/' || model", groupBy: "GROUP BY key" },
};

export class LedgerStore {
  constructor(private readonly db: Database) {}

  /** For a request that is in no session's log. */
  addWithoutSession(request: ServedRequest & { project: string }): void {
    addRequest(this.db, { ...request, sessionId: "", at: Date.now() });
  }

  /** Across all sessions, deleted ones too. */
  costSince(since: number): Cost {
    return costOf(this.db.row(`SELECT ${COST} FROM ledger WHERE at >= ?`, since) as CostRow);
  }

  /** Of the session's turn under way, or else its last, with the sub-agents. */
  costOfTurn(sessionId: string): Cost {
    const sql = "SELECT turn_usd AS knownUsd, turn_unpriced AS unpriced FROM sessions WHERE id = ?";
    return costOf(this.db.row(sql, sessionId) as CostRow);
  }

  projects(): string[] {
    return this.db.rows<{ project: string }>("SELECT DISTINCT project FROM ledger").map(({ project }) => project);
  }

  /** Days come in order, and other groups dearest first. It reads a day at a time, so that it holds up no turn. */
  async totals(
    grouping: UsageGrouping,
    filter: LedgerFilter,
  ): Promise<{ total: UsageTotal; groups: { key: string; total: UsageTotal }[] }> {
    const { key, groupBy } = GROUPINGS[grouping];
    const days = new Map<string, Sums[]>();
    for (let since = this.firstAt(filter); since !== null; ) {
      const midnight = new Date(since).setHours(24, 0, 0, 0);
      const { rows, values } = matching({ ...filter, since });
      const sql = `SELECT ${key} AS key, ${SUMS} FROM ${rows} AND at < ? ${groupBy}`;
      for (const row of this.db.rows<Sums & { key: string }>(sql, ...values, midnight)) {
        if (!days.has(row.key)) days.set(row.key, []);
        days.get(row.key)?.push(row);
      }
      await setImmediate();
      since = this.firstAt({ ...filter, since: midnight });
    }
    const groups = [...days].map(([key, sums]) => ({ key, total: totalOf(sums) }));
    if (grouping !== "day")
      groups.sort((a, b) => b.total.cost.knownUsd - a.total.cost.knownUsd || a.key.localeCompare(b.key));
    return { total: totalOf([...days.values()].flat()), groups };
  }

  private firstAt(filter: LedgerFilter): number | null {
    const { rows, values } = matching(filter);
    return this.db.row<{ at: number | null }>(`SELECT min(at) AS at FROM ${rows}`, ...values)?.at ?? null;
  }

  /** The newest `limit`, oldest first. */
  requests(filter: LedgerFilter, limit: number): (ServedRequest & { at: number })[] {
    const { rows, values } = matching(filter);
    const sql = `SELECT id AS requestId, at, purpose, provider, model, prefix_hash AS prefixHash, input, output,
        cache_read AS cacheRead, cache_write AS cacheWrite, estimated, known_usd AS knownUsd, unpriced,
        saved_usd AS savedUsd, expires_at AS expiresAt, miss
      FROM ${rows} ORDER BY at DESC, rowid DESC LIMIT ?`;
    return this.db
      .rows<RequestRow>(sql, ...values, limit)
      .reverse()
      .map(unflatten)
      .map(({ usage, estimated, savedUsd, expiresAt, miss, ...request }) => ({
        ...request,
        usage: estimated ? { ...usage, estimated: true } : usage,
        savedUsd: savedUsd ?? undefined,
        expiresAt: expiresAt ?? undefined,
        miss: miss ?? undefined,
      }));
  }
}

export function projectLedger(db: Database, event: SessionEvent): void {
  if (event.type === "request.served" && !event.imported) addRequest(db, event);
}

function addRequest(db: Database, event: ServedRequest & { project: string; sessionId: string; at: number }): void {
  const { usage, cost } = event;
  const unpriced = Number(cost.usd === null);
  const isNew = db.row(
    `INSERT INTO ledger (id, session_id, at, project, purpose, provider, model, prefix_hash, input, output, cache_read,
       cache_write, estimated, known_usd, unpriced, saved_usd, expires_at, miss)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING RETURNING id`,
    event.requestId,
    event.sessionId,
    event.at,
    event.project,
    event.purpose,
    event.provider,
    event.model,
    event.prefixHash,
    usage.input,
    usage.output,
    usage.cacheRead,
    usage.cacheWrite,
    Number(usage.estimated ?? false),
    cost.knownUsd,
    unpriced,
    event.savedUsd,
    event.expiresAt,
    event.miss,
  );
  if (!isNew) return;
  const sql = `UPDATE sessions SET known_usd = known_usd + ?, unpriced = unpriced + ?,
      turn_usd = turn_usd + ?, turn_unpriced = turn_unpriced + ?
    WHERE id IN (SELECT ? UNION ALL SELECT ancestor FROM lineage WHERE descendant = ?)`;
  db.run(sql, cost.knownUsd, unpriced, cost.knownUsd, unpriced, event.sessionId, event.sessionId);
}

export function costOf({ knownUsd, unpriced }: CostRow): Cost {
  return { usd: unpriced > 0 ? null : knownUsd, knownUsd };
}

function totalOf(parts: Sums[]): UsageTotal {
  const sum = (field: keyof Sums): number => parts.reduce((total, part) => total + (part[field] ?? 0), 0);
  return {
    requests: sum("requests"),
    usage: { input: sum("input"), output: sum("output"), cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite") },
    cost: costOf({ knownUsd: sum("knownUsd"), unpriced: sum("unpriced") }),
    hitRate: sum("replyInput") > 0 ? sum("replyCacheRead") / sum("replyInput") : null,
    savedUsd: parts.some((part) => part.savedUsd !== null) ? sum("savedUsd") : null,
  };
}

function matching({ since, sessionId, projects }: LedgerFilter): { rows: string; values: Value[] } {
  if (projects && !sessionId) {
    const rows = "ledger WHERE project IN (SELECT value FROM json_each(?)) AND at >= ?";
    return { rows, values: [JSON.stringify(projects), since] };
  }
  return sessionId
    ? { rows: `ledger WHERE session_id IN ${withDescendants("?")} AND at >= ?`, values: [sessionId, sessionId, since] }
    : { rows: "ledger WHERE at >= ?", values: [since] };
}

function unflatten<Row extends CostRow & Tokens>(row: Row) {
  const { knownUsd, unpriced, input, output, cacheRead, cacheWrite, ...rest } = row;
  return { ...rest, usage: { input, output, cacheRead, cacheWrite }, cost: costOf({ knownUsd, unpriced }) };
}
