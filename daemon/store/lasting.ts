import type { SessionEvent } from "../../protocol/events/events.ts";
import type { KeptCaller } from "./rights/kept-caller.ts";
import type { Database } from "./sqlite/database.ts";

export interface LastingTurn {
  caller?: KeptCaller;
  budgetUsd?: number;
}

export interface RestRow {
  until: number | null;
  reason: string;
  needsClient: number;
}

/** The turns that go on by themselves, and what holds them up. */
export class LastingStore {
  constructor(private readonly db: Database) {}

  add(sessionId: string, turnId: string, { caller, budgetUsd }: LastingTurn): void {
    const sql = "INSERT INTO lasting_turns (session_id, turn_id, caller, budget_usd) VALUES (?, ?, ?, ?)";
    this.db.run(sql, sessionId, turnId, JSON.stringify(caller), budgetUsd);
  }

  get(sessionId: string, turnId: string): LastingTurn | undefined {
    const sql = "SELECT caller, budget_usd AS budgetUsd FROM lasting_turns WHERE session_id = ? AND turn_id = ?";
    const row = this.db.row<{ caller: string | null; budgetUsd: number | null }>(sql, sessionId, turnId);
    if (!row) return undefined;
    return { caller: row.caller ? this.db.parse(row.caller) : undefined, budgetUsd: row.budgetUsd ?? undefined };
  }

  sessions(): string[] {
    return this.db.rows<{ id: string }>("SELECT DISTINCT session_id AS id FROM lasting_turns").map(({ id }) => id);
  }

  baseline<Baseline>(sessionId: string, turnId: string): Baseline | undefined {
    const sql = "SELECT baseline FROM lasting_turns WHERE session_id = ? AND turn_id = ?";
    const json = this.db.row<{ baseline: string | null }>(sql, sessionId, turnId)?.baseline;
    return json ? this.db.parse(json) : undefined;
  }

  setBaseline(sessionId: string, turnId: string, baseline: object): void {
    const sql = "UPDATE lasting_turns SET baseline = ? WHERE session_id = ? AND turn_id = ?";
    this.db.run(sql, JSON.stringify(baseline), sessionId, turnId);
  }

  restOf(sessionId: string): RestRow | undefined {
    return this.db.row("SELECT until, reason, needs_client AS needsClient FROM rests WHERE session_id = ?", sessionId);
  }

  /** Set while all lasting work is held. */
  pausedSince(): number | undefined {
    return this.db.row<{ since: number }>("SELECT since FROM pause")?.since;
  }

  setPaused(isPaused: boolean): void {
    if (isPaused) this.db.run("INSERT OR IGNORE INTO pause VALUES (1, ?)", Date.now());
    else this.db.run("DELETE FROM pause");
  }
}

/** Must see a `turn.ended` while its session still names the turn, which tells it from the end of a queued prompt. */
export function projectLasting(db: Database, event: SessionEvent): void {
  const { sessionId } = event;
  const rest = "INSERT OR REPLACE INTO rests VALUES (?, ?, ?, ?)";
  const wake = "DELETE FROM rests WHERE session_id = (SELECT id FROM sessions WHERE id = ? AND turn_id = ?)";
  switch (event.type) {
    case "turn.started":
      db.run("DELETE FROM goals WHERE session_id = ?", sessionId);
      if (event.until) {
        const sql = "INSERT INTO goals (session_id, command, tries) VALUES (?, ?, ?)";
        db.run(sql, sessionId, event.until.command, event.until.tries);
      }
      return;
    case "goal.checked":
      db.run("UPDATE goals SET checks = ? WHERE session_id = ?", event.attempt, sessionId);
      return;
    case "turn.sleeping":
      db.run(rest, sessionId, event.until, event.reason, 0);
      return;
    case "turn.paused":
      db.run(rest, sessionId, null, event.reason, Number(event.needsClient));
      return;
    case "turn.resumed":
      db.run(wake, sessionId, event.turnId);
      return;
    case "turn.ended":
      db.run(wake, sessionId, event.turnId);
      db.run("DELETE FROM lasting_turns WHERE session_id = ? AND turn_id = ?", sessionId, event.turnId);
      if (event.receipt?.isMet) db.run("UPDATE goals SET is_met = 1 WHERE session_id = ?", sessionId);
  }
}
