import type { SeenFiles } from "../../tools/seen-files.ts";
import type { Database } from "./sqlite/database.ts";

const SEEN = "session_id, path, version, seen_at";

/** The last version of a file that is no news to a session. */
export interface KnownFile {
  real: string;
  version: string;
  since: number;
  /** The file's stat when it had that version, if that can be relied on. */
  stamp: string | null;
}

export class SeenFileStore {
  constructor(private readonly db: Database) {}

  of(sessionId: string): SeenFiles {
    return {
      get: (path) =>
        this.db.row<{ version: string }>(
          "SELECT version FROM seen_files WHERE session_id = ? AND path = ?",
          sessionId,
          path,
        )?.version,
      set: (path, version) => {
        this.db.run(
          `INSERT INTO seen_files (${SEEN}) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
             stamp = iif(coalesce(noticed, version) = excluded.version, stamp, NULL),
             version = excluded.version, seen_at = excluded.seen_at, noticed = NULL, noticed_at = NULL`,
          sessionId,
          path,
          version,
          Date.now(),
        );
      },
    };
  }

  /** The most recently seen first. Every request asks, and one text is read far sooner than many rows. */
  known(sessionId: string, limit: number): KnownFile[] {
    const sql = `SELECT json_group_array(json_array(path, coalesce(noticed, version), coalesce(noticed_at, seen_at), stamp)) AS json
      FROM (SELECT * FROM seen_files WHERE session_id = ? ORDER BY seen_at DESC LIMIT ?)`;
    const rows = this.db.parse<[string, string, number, string | null][]>(
      this.db.row<{ json: string }>(sql, sessionId, limit)?.json ?? "[]",
    );
    return rows.map(([real, version, since, stamp]) => ({ real, version, since, stamp }));
  }

  /** Knowing that a file changed is not having seen it, so an edit of it still gets its warning. */
  notice(sessionId: string, files: KnownFile[]): void {
    const sql = "UPDATE seen_files SET noticed = ?, noticed_at = ?, stamp = ? WHERE session_id = ? AND path = ?";
    if (files.length === 0) return;
    this.db.transaction(() => {
      for (const { real, version, since, stamp } of files) this.db.run(sql, version, since, stamp, sessionId, real);
    });
  }

  /** Stores the stat of each file that still has its known version. */
  restamp(sessionId: string, found: ReadonlyMap<string, Pick<KnownFile, "version" | "stamp">>): void {
    const sql = "UPDATE seen_files SET stamp = ? WHERE session_id = ? AND path = ? AND coalesce(noticed, version) = ?";
    this.db.ifPossible(() => {
      for (const [real, { version, stamp }] of found) if (stamp) this.db.run(sql, stamp, sessionId, real, version);
    });
  }

  /** For when the notices may have left the conversation. */
  forgetNotices(sessionId: string): void {
    const sql = "UPDATE seen_files SET noticed = NULL, noticed_at = NULL, stamp = NULL WHERE session_id = ?";
    this.db.run(sql, sessionId);
  }

  copy(fromSession: string, toSession: string): void {
    const sql = `INSERT INTO seen_files (${SEEN}) SELECT ?, path, version, seen_at FROM seen_files WHERE session_id = ?`;
    this.db.run(sql, toSession, fromSession);
  }
}
