import { hash } from "node:crypto";
import type { Prefix } from "../../protocol/content/prefix.ts";
import type { Database } from "./sqlite/database.ts";
import { wellFormedJson } from "./sqlite/json.ts";

export interface FrozenPrefix extends Prefix {
  /** The deliberate choices that it was built from. Only a change of these replaces it. */
  recipe: string;
  /** Digests of what its system prompt says of the world, by topic, so that news can be told from it. */
  told: Record<string, string>;
  /** Each wire sends the portable part of its schemas. The first release froze prefixes that went as they were. */
  isPortable?: true;
}

const MOST_RECENT = 16;

export class PrefixStore {
  /** Sessions of one project share a prefix, and so one copy of it in memory. */
  private readonly recent = new Map<string, FrozenPrefix>();

  constructor(private readonly db: Database) {}

  /** Stores a prefix once per distinct content, and returns its hash. */
  save(prefix: FrozenPrefix): string {
    const json = wellFormedJson(prefix);
    const digest = hash("sha256", json).slice(0, 32);
    this.db.run("INSERT OR IGNORE INTO prefixes (hash, json) VALUES (?, ?)", digest, json);
    return digest;
  }

  /** Frees those that no log names. A fork may go back to any prefix in its source's log. Returns how many. */
  freeUnused(): number {
    return this.db.rows(
      `DELETE FROM prefixes WHERE hash NOT IN (SELECT json ->> 'hash' FROM events WHERE type = 'prefix.frozen')
       RETURNING 1`,
    ).length;
  }

  get(digest: string): FrozenPrefix {
    const read = () => this.db.row("SELECT json FROM prefixes WHERE hash = ?", digest) as { json: string };
    const prefix = this.recent.get(digest) ?? this.db.parse<FrozenPrefix>(read().json);
    if (this.recent.size === MOST_RECENT) this.recent.clear();
    this.recent.set(digest, prefix);
    return prefix;
  }
}
