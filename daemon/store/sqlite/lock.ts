import Sqlite from "better-sqlite3";
import { HearthError, messageOf, systemCode } from "../../../protocol/errors.ts";

/** Takes the daemon's lock, which the OS releases however the process ends. Returns nothing if another holds it. */
export function tryLock(path: string): { release(): void } | undefined {
  const sqlite = new Sqlite(path, { timeout: 0 });
  try {
    // Unlike EXCLUSIVE, this does not wait for readers, so of several that race exactly one succeeds.
    sqlite.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return { release: () => sqlite.close() };
  } catch (error) {
    sqlite.close();
    if (systemCode(error) === "SQLITE_BUSY") return undefined;
    throw new HearthError(
      "StorageFailed",
      `Cannot lock ${path} (${messageOf(error)}). It holds no data: if no daemon is running, delete it and try again.`,
    );
  }
}
