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

/** For a program beside the daemon: it neither makes the database nor migrates it. */
export function peekAtGrants(path: string): Grant[] {
  if (!existsSync(path)) return [];
  const sqlite = new Sqlite(path, { readonly: true });
  try {
    if (!sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'trust'").get()) return [];
    return sqlite
      .prepare<[], Row>(NEWEST_FIRST)
      .all()
      .map((row) => grantOf(row, JSON.parse));
  } finally {
    sqlite.close();
  }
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
