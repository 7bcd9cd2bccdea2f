import { hash } from "node:crypto";
import type { Database } from "./sqlite/database.ts";

const KEPT_MS = 400 * 86_400_000;
const MERGE = "merge";

function digestOf(body: string): string {
  return hash("sha256", body.replaceAll("\r\n", "\n").trim());
}

/** What Hearth has posted on forges. It posts as the user, so only this tells the two apart. */
export class ForgePostStore {
  constructor(private readonly db: Database) {}

  /** Without an id, the post is about to be sent. */
  note(place: string, body: string, id?: string): void {
    this.db.transaction(() => {
      const sql = "DELETE FROM forge_posts WHERE at < ? OR (place = ? AND digest = ? AND id IS NULL)";
      this.db.run(sql, Date.now() - KEPT_MS, place, digestOf(body));
      this.db.run("INSERT INTO forge_posts VALUES (?, ?, ?, ?)", place, digestOf(body), id, Date.now());
    });
  }

  /** By its id or, while that is not known, by its text. */
  isOwn(place: string, { id, body }: { id: string; body: string }): boolean {
    const sql = "SELECT 1 FROM forge_posts WHERE place = ? AND (id = ? OR (id IS NULL AND digest = ?))";
    return this.db.row(sql, place, id, digestOf(body)) !== undefined;
  }

  noteMerge(place: string, sessionId: string): void {
    this.db.run("INSERT INTO forge_posts VALUES (?, ?, ?, ?)", place, MERGE, sessionId, Date.now());
  }

  hasMerged(place: string, sessionId: string): boolean {
    return (
      this.db.row("SELECT 1 FROM forge_posts WHERE place = ? AND digest = ? AND id = ?", place, MERGE, sessionId) !==
      undefined
    );
  }
}
