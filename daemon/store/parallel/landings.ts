import { sep } from "node:path";
import type { LandingCheck, LandingStep } from "../../../protocol/content/worktree.ts";
import type { EventOf, SessionEvent } from "../../../protocol/events/events.ts";
import type { TurnSettings } from "../../../protocol/settings/settings.ts";
import type { KeptCaller } from "../rights/kept-caller.ts";
import type { Database } from "../sqlite/database.ts";

export interface LandingTerms {
  /** The `seq` of its `landing.queued`. */
  seq: number;
  project: string;
  base: string;
  message: string;
  isMessageChosen?: boolean;
  check?: LandingCheck & { folder: string };
  notes: string[];
  caller: KeptCaller;
  /** Set if a failure goes back to the agent: the terms of that turn. */
  fix?: { settings?: TurnSettings; server: Pick<EventOf<"prompt.queued">, "server" | "serverVariable"> };
}

export interface LandingProgress {
  /** From `moving` on: the base's move, which has passed the check. */
  move?: { from: string; to: string };
  /** Of the latest fix. */
  fix?: { turnId: string; round: number; status: "conflict" | "checkFailed" };
  /** The conflicts without markers that went to the agent. */
  unmarked?: string[];
  notes?: string[];
  restarts?: number;
}

export interface Landing {
  id: string;
  sessionId: string;
  worktreeId: number;
  step: LandingStep;
  terms: LandingTerms;
  progress: LandingProgress;
}

const LAST = "(SELECT coalesce(max(position), 0) + 1 FROM landings WHERE step IS NOT NULL)";

/** The queue of landings. A landing's step and its end come from the log. */
export class LandingStore {
  constructor(private readonly db: Database) {}

  add({ id, sessionId, worktreeId, terms }: Omit<Landing, "step" | "progress">): void {
    this.db.run(
      `INSERT OR REPLACE INTO landings (session_id, id, worktree_id, position, step, terms, progress)
       VALUES (?, ?, ?, ${LAST}, 'queued', ?, '{}')`,
      ...[sessionId, id, worktreeId, JSON.stringify(terms)],
    );
  }

  setProgress(sessionId: string, progress: LandingProgress): void {
    this.db.run("UPDATE landings SET progress = ? WHERE session_id = ?", JSON.stringify(progress), sessionId);
  }

  /** In the order of the queue. */
  underWay(): Landing[] {
    const sql = `SELECT json_object('id', id, 'sessionId', session_id, 'worktreeId', worktree_id, 'step', step,
      'terms', json(terms), 'progress', json(progress)) AS json FROM landings WHERE step IS NOT NULL ORDER BY position`;
    return this.db.rows<{ json: string }>(sql).map(({ json }) => this.db.parse(json));
  }

  /** Whether a landing has the folder to itself, so that nothing else may start to write there. */
  holds(folder: string): boolean {
    const sql = `SELECT 1 FROM landings l JOIN worktrees w ON w.id = worktree_id
      WHERE step IS NOT NULL AND step != 'fixing' AND instr(?, root || ?) = 1`;
    return this.db.row(sql, folder + sep, sep) !== undefined;
  }
}

export function projectLanding(db: Database, event: SessionEvent): void {
  const { sessionId } = event;
  switch (event.type) {
    case "landing.progressed": {
      const position = event.step === "queued" ? LAST : "position";
      db.run(`UPDATE landings SET step = ?, position = ${position} WHERE session_id = ?`, event.step, sessionId);
      return;
    }
    case "landing.ended": {
      const sql = "UPDATE landings SET step = NULL, status = ?, reason = ? WHERE session_id = ?";
      db.run(sql, event.status, event.reason, sessionId);
      return;
    }
    case "turn.started":
      db.run("DELETE FROM landings WHERE session_id = ? AND step IS NULL", sessionId);
  }
}
