import { hash } from "node:crypto";
import type { Database } from "./sqlite/database.ts";

/** Servers and accounts change, so a field is tried again after this long. */
const KEPT_MS = 30 * 24 * 60 * 60_000;

export class RefusedFieldStore {
  constructor(private readonly db: Database) {}

  /** The address may come from the client's environment, so only its hash is stored. */
  at(provider: string, baseURL: string): { of(model: string): string[]; add(model: string, field: string): void } {
    const server = `${provider} ${hash("sha256", baseURL).slice(0, 16)}`;
    const recent = "SELECT field FROM refused_fields WHERE server = ? AND model = ? AND at > ?";
    return {
      of: (model) =>
        this.db.rows<{ field: string }>(recent, server, model, Date.now() - KEPT_MS).map((row) => row.field),
      add: (model, field) =>
        void this.db.run("INSERT OR REPLACE INTO refused_fields VALUES (?, ?, ?, ?)", server, model, field, Date.now()),
    };
  }
}
