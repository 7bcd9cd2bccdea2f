import { randomBytes } from "node:crypto";
import { HearthError } from "../../../protocol/errors.ts";
import type { Database } from "./database.ts";

/** Random from the first character on, so that a short prefix is nearly always unique. */
export function newId(): string {
  return randomBytes(8).toString("hex");
}

export function idByPrefix(db: Database, table: "sessions" | "approvals", prefix: string): string {
  const shown = table === "sessions" ? "AND NOT hidden" : "";
  const sql = `SELECT id FROM ${table} WHERE id >= ? AND id < ? ${shown} ORDER BY id LIMIT 4`;
  const ids = db.rows<{ id: string }>(sql, prefix, `${prefix}~`).map((row) => row.id);
  const [first] = ids;
  if (first === undefined) {
    throw new HearthError("NotFound", `No ${table.slice(0, -1)} has the id ${prefix}. \`hearth ${table}\` lists them.`);
  }
  if (ids.length > 1) {
    throw new HearthError(
      "Ambiguous",
      `Several ${table} start with ${prefix} (${ids.join(", ")}). Give more of the id.`,
    );
  }
  return first;
}
