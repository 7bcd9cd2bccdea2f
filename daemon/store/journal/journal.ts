import { type Journal, type JournalEntry, revert, type Stuck } from "../../../tools/changes/writer.ts";
import { versionOf } from "../../../tools/seen-files.ts";
import type { Database } from "../sqlite/database.ts";
import { newId } from "../sqlite/ids.ts";
import { Contents } from "./contents.ts";
import { JournalSpace } from "./space.ts";

export interface ChangeOrigin {
  folder: string;
  sessionId?: string;
  /** Without a session, it groups the change sets of one request. */
  turnId?: string;
  /** Defaults to `write`. */
  kind?: "write" | "command" | "undo";
  /** The size that the journal is kept within. */
  megabytes: number;
}

/**
 * A change set is `open` while it is written. It then is `applied`, or it fails and is dropped; `stuck` keeps the old
 * contents of those of its files that could not be put back. An applied set can be `undone`, or `evicted` by the size
 * limit.
 */
type State = "open" | "applied" | "stuck" | "undone" | "evicted";

/** The states from which `mark` may move a change set to each of these. */
const MOVES = { applied: ["open"], stuck: ["open"], undone: ["applied", "evicted"] } satisfies Record<string, State[]>;

/** A change set that has not been undone. */
export interface StandingSet {
  id: number;
  turnId: string;
  state: State;
  at: number;
  files: number;
  command: string | null;
  gap: string | null;
}

/** One file in a change set, with versions in place of contents. `modeAfter` is known only of commands. */
export interface RecordedChange {
  real: string;
  before: string | null;
  after: string | null;
  mode: number | null;
  modeAfter: number | null;
  madeFolder: string | null;
}

export type CapturedEntry = JournalEntry & { modeAfter?: number };

const STANDING = `SELECT id, turn_id AS turnId, state, at, command, gap,
  (SELECT count(*) FROM changes WHERE change_set = id) AS files
  FROM change_sets WHERE kind != 'undo' AND state IN ('applied', 'evicted', 'stuck')`;

export class JournalStore {
  readonly contents: Contents;
  readonly space: JournalSpace;

  constructor(private readonly db: Database) {
    this.contents = new Contents(db);
    this.space = new JournalSpace(db);
  }

  for(origin: ChangeOrigin): Journal & CommandJournal {
    const turnId = origin.turnId ?? newId();
    const open = (kind: string, state: State, command?: string, gap?: string): number =>
      this.db.run(
        `INSERT INTO change_sets (session_id, turn_id, folder, kind, state, at, command, gap)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
        ...[origin.sessionId, turnId, origin.folder, kind, state, Date.now(), command, gap],
      );
    const settle = (work: () => void): void =>
      this.db.transaction(() => {
        work();
        this.space.shrinkTo(origin.megabytes * 2 ** 20);
      });
    return {
      begin: (entries) => {
        const id = this.db.transaction(() => this.addEntries(open(origin.kind ?? "write", "open"), entries));
        return {
          keep: () => settle(() => this.mark(id, "applied")),
          fail: (stuck) => {
            // A disk that is too full for this record is too full to put files back. Once it has room, both are done.
            const left = entries.filter((entry) => stuck.some(({ real }) => real === entry.real));
            this.db.eventually(() => this.fail(id, revert(left)));
          },
        };
      },
      beginCommand: (command, gap) => {
        const id = open("command", "applied", command, gap);
        return {
          id,
          finish: (entries, gap) =>
            settle(() => {
              this.db.run(
                "UPDATE change_sets SET state = 'applied', gap = ?, at = ? WHERE id = ?",
                gap,
                Date.now(),
                id,
              );
              this.addEntries(id, entries);
            }),
        };
      },
    };
  }

  /** Stores the contents of a change set with other sessions served in between, so that recording it is brief. */
  storeAhead(changes: Pick<JournalEntry, "before" | "after">[]): Promise<void> {
    return this.contents.keepAhead(changes.flatMap(({ before, after }) => [before, after]));
  }

  unfinished(): { id: number; sessionId: string | null }[] {
    return this.db.rows("SELECT id, session_id AS sessionId FROM change_sets WHERE state = 'open' ORDER BY id DESC");
  }

  /** Oldest first. */
  standingOf(sessionId: string, turnId?: string): StandingSet[] {
    const sql = `${STANDING} AND session_id = ? AND turn_id IS coalesce(?, turn_id) ORDER BY id`;
    return this.db.rows(sql, sessionId, turnId);
  }

  /** Those made in a folder with no session, oldest first. */
  standingIn(folder: string): StandingSet[] {
    return this.db.rows(`${STANDING} AND session_id IS NULL AND folder = ? ORDER BY id`, folder);
  }

  changes(changeSet: number): RecordedChange[] {
    return this.db.rows(
      `SELECT path AS real, before, after, mode, mode_after AS modeAfter, made_folder AS madeFolder
       FROM changes WHERE change_set = ? ORDER BY rowid`,
      changeSet,
    );
  }

  entries(changeSet: number): JournalEntry[] {
    return this.changes(changeSet).map(({ real, before, after, mode, madeFolder }) => ({
      real,
      before: this.contents.readAtOnce(before),
      after: this.contents.readAtOnce(after),
      mode: mode ?? undefined,
      madeFolder: madeFolder ?? undefined,
    }));
  }

  /** Who last gave the file this version, if that was done through Hearth at or after `since`. */
  authorOf(real: string, version: string, since: number): { sessionId: string | null } | undefined {
    return this.db.row(
      `SELECT session_id AS sessionId FROM changes JOIN change_sets ON id = change_set
       WHERE after IS ? AND path = ? AND at >= ? ORDER BY id DESC LIMIT 1`,
      ...[version === versionOf(null) ? null : version, real, since],
    );
  }

  /** The files of the change sets that began after this one. */
  pathsAfter(changeSet: number): string[] {
    const sql = "SELECT DISTINCT path FROM changes WHERE change_set > ?";
    return this.db.rows<{ path: string }>(sql, changeSet).map(({ path }) => path);
  }

  mark(changeSet: number, state: keyof typeof MOVES): void {
    const sql =
      "UPDATE change_sets SET state = ? WHERE id = ? AND state IN (SELECT value FROM json_each(?)) RETURNING 1";
    if (this.db.row(sql, state, changeSet, JSON.stringify(MOVES[state]))) return;
    throw new Error(`Change set ${changeSet} cannot become ${state}.`);
  }

  /** Settles a change set that was taken back, so that no later start takes it back again. */
  fail(changeSet: number, stuck: Stuck[]): void {
    this.db.transaction(() => {
      this.space.release(
        changeSet,
        stuck.map(({ real }) => real),
      );
      if (stuck.length === 0) this.db.run("DELETE FROM change_sets WHERE id = ?", changeSet);
      // The set may have gone with its session while this waited for room.
      else if (this.changes(changeSet).length > 0) this.mark(changeSet, "stuck");
    });
  }

  private addEntries(id: number, entries: CapturedEntry[]): number {
    for (const { real, before, after, mode, madeFolder, modeAfter } of entries) {
      this.db.run(
        "INSERT INTO changes (change_set, path, before, after, mode, made_folder, mode_after) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ...[id, real, this.contents.keep(before), this.contents.keep(after), mode, madeFolder, modeAfter],
      );
    }
    return id;
  }
}

export interface CommandJournal {
  /** Notes a command before it runs. `gap` stands if it is never finished. */
  beginCommand(command: string, gap: string): { id: number; finish(entries: CapturedEntry[], gap?: string): void };
}
