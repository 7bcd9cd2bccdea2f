import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";
import type { Database } from "../sqlite/database.ts";

/** By the name of the source. */
export type Digests = Record<string, string>;

/** The user's trust in one folder's files. A grant of an earlier release has only `root` and `digests`. */
export interface Grant {
  root: string;
  digests: Digests;
  project?: string;
  /** `root`, relative to the top of its checkout. */
  folder?: string;
  /** The names of the hooks that can block a call. */
  guards?: string[];
}

interface Row {
  root: string;
  digests: string;
  project?: string | null;
  folder?: string | null;
  guards?: string | null;
}

const NEWEST_FIRST = "SELECT * FROM trust ORDER BY at DESC";

const CONFIRMED = "SELECT digest, is_guard AS isGuard FROM confirmations WHERE scope = ?";

/** An entry of another tool's file that the user has confirmed. */
export interface Confirmation {
  digest: string;
  isGuard: number;
}

export type TrustReader = Pick<TrustStore, "grants" | "confirmed">;

/** For a program beside the daemon: it neither makes the database nor migrates it. */
export function peekAtTrust(path: string): TrustReader {
  const peek = <Found>(table: string, sql: string, ...values: string[]): Found[] => {
    if (!existsSync(path)) return [];
    const sqlite = new Sqlite(path, { readonly: true });
    try {
      const exists = sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(table);
      return exists ? sqlite.prepare<string[], Found>(sql).all(...values) : [];
    } finally {
      sqlite.close();
    }
  };
  return {
    grants: () => peek<Row>("trust", NEWEST_FIRST).map((row) => grantOf(row, JSON.parse)),
    confirmed: (scope) => peek("confirmations", CONFIRMED, scope),
  };
}

export class TrustStore {
  constructor(private readonly db: Database) {}

  /** The newest first. */
  grants(): Grant[] {
    return this.db.rows<Row>(NEWEST_FIRST).map((row) => grantOf(row, (json) => this.db.parse(json)));
  }

  list(): { root: string; at: number }[] {
    return this.db.rows("SELECT root, at FROM trust ORDER BY root");
  }

  grant({ root, digests, project, folder, guards }: Required<Grant>): void {
    const sql = "INSERT OR REPLACE INTO trust (root, digests, at, project, folder, guards) VALUES (?, ?, ?, ?, ?, ?)";
    this.db.run(sql, root, JSON.stringify(digests), Date.now(), project, folder, JSON.stringify(guards));
  }

  confirmed(scope: string): Confirmation[] {
    return this.db.rows(CONFIRMED, scope);
  }

  /** The guards that are given take the place of all earlier ones. Other entries add up, since checkouts may differ. */
  confirm(scope: string, entries: Confirmation[]): void {
    this.db.run("UPDATE confirmations SET is_guard = 0 WHERE scope = ?", scope);
    for (const { digest, isGuard } of entries)
      this.db.run("INSERT OR REPLACE INTO confirmations VALUES (?, ?, ?)", scope, digest, isGuard);
  }

  /** Returns whether there were any. */
  dropConfirmations(scope: string): boolean {
    return this.db.rows("DELETE FROM confirmations WHERE scope = ? RETURNING 1", scope).length > 0;
  }

  revoke(root: string): void {
    this.db.run("DELETE FROM trust WHERE root = ?", root);
  }
}

function grantOf({ root, digests, project, folder, guards }: Row, parse: <Value>(json: string) => Value): Grant {
  return {
    root,
    digests: parse<Digests>(digests),
    project: project ?? undefined,
    folder: folder ?? undefined,
    guards: guards ? parse<string[]>(guards) : undefined,
  };
}
