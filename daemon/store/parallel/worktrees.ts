import { sep } from "node:path";
import type { Database } from "../sqlite/database.ts";

export interface Worktree {
  id: number;
  sessionId: string | null;
  root: string;
  origin: string;
  project: string;
  branch: string;
  base: string | null;
  start: string;
  port: number | null;
  kind: "named" | "task" | "adopted";
  state: "preparing" | "open" | "landed" | "discarded";
  /** Set from the decision to remove it until it has left the disk. */
  removal: { files: string[]; folder: string } | null;
  groupId: string | null;
}

/** The key of the prompt that begins an attempt. Only that turn draws on the shared budget. */
export const ATTEMPT_KEY = "attempt";

const SELECT = `SELECT json_object('id', id, 'sessionId', session_id, 'root', root, 'origin', origin, 'project', project,
  'branch', branch, 'base', base, 'start', start, 'port', port, 'kind', kind, 'state', state, 'removal', json(removal),
  'groupId', group_id) AS json FROM worktrees`;

/** The worktrees that sessions work in. A row outlasts its folder, and goes with its session. */
export class WorktreeStore {
  constructor(private readonly db: Database) {}

  add(worktree: Omit<Worktree, "id" | "removal">): Worktree {
    const { sessionId, root, origin, project, branch, base, start, port, kind, state, groupId } = worktree;
    return this.db.transaction(() => {
      // The user may have removed an earlier worktree in this place by hand.
      this.db.run("DELETE FROM worktrees WHERE root = ? AND state = 'open'", root);
      const id = this.db.run(
        `INSERT OR REPLACE INTO worktrees (session_id, root, origin, project, branch, base, start, port, kind, state, group_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...[sessionId, root, origin, project, branch, base, start, port, kind, state, groupId],
      );
      return { ...worktree, id, removal: null };
    });
  }

  save({ id, sessionId, root, branch, base, port, kind, state, removal }: Worktree): void {
    this.db.run(
      `UPDATE worktrees SET session_id = ?, root = ?, branch = ?, base = ?, port = ?, kind = ?, state = ?, removal = ?
       WHERE id = ?`,
      ...[sessionId, root, branch, base, port, kind, state, removal && JSON.stringify(removal), id],
    );
  }

  delete(id: number): void {
    this.db.run("DELETE FROM worktrees WHERE id = ?", id);
  }

  get(id: number): Worktree | undefined {
    return this.where("id = ?", id)[0];
  }

  /** The one that was made for this session, also once it is gone. */
  of(sessionId: string): Worktree | undefined {
    return this.where("session_id = ?", sessionId)[0];
  }

  /** The one that a folder lies in, whichever session it was made for. */
  at(folder: string): Worktree | undefined {
    const condition = "state IN ('preparing', 'open') AND instr(?, root || ?) = 1 ORDER BY length(root) DESC";
    return this.where(condition, folder + sep, sep)[0];
  }

  ports(): number[] {
    const sql = "SELECT port FROM worktrees WHERE state IN ('preparing', 'open') AND port IS NOT NULL";
    return this.db.rows<{ port: number }>(sql).map(({ port }) => port);
  }

  /** Those that a crash left half made or half removed. */
  unsettled(): Worktree[] {
    return this.where("state = 'preparing' OR removal IS NOT NULL");
  }

  group(groupId: string): Worktree[] {
    return this.where("group_id = ? AND session_id IS NOT NULL ORDER BY id", groupId);
  }

  /** What the other attempts have cost, if this turn is one of several at a task. */
  spentByRivals(sessionId: string, turnId: string): number {
    const sql = `SELECT total(known_usd) AS usd FROM worktrees own
      JOIN prompts p ON p.session_id = own.session_id AND p.id = ? AND p.client_key = ?
      JOIN worktrees rival ON rival.group_id = own.group_id AND rival.id != own.id
      JOIN sessions s ON s.id = rival.session_id WHERE own.session_id = ?`;
    return this.db.row<{ usd: number }>(sql, turnId, ATTEMPT_KEY, sessionId)?.usd ?? 0;
  }

  private where(condition: string, ...values: (string | number)[]): Worktree[] {
    return this.db
      .rows<{ json: string }>(`${SELECT} WHERE ${condition}`, ...values)
      .map(({ json }) => this.db.parse(json));
  }
}
