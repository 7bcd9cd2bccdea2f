-- What the turn under way, or else the last one, has cost with its sub-agents.
ALTER TABLE sessions ADD COLUMN turn_usd REAL NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN turn_unpriced INTEGER NOT NULL DEFAULT 0;

-- A prompt whose turn goes on by itself after a restart. The row goes when the turn ends.
CREATE TABLE lasting_turns (
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  turn_id TEXT NOT NULL,
  -- JSON: the harmless part of its caller. Null where nothing of the caller may be kept.
  caller TEXT,
  budget_usd REAL,
  -- JSON: a goal's tests and scripts as they were at its start.
  baseline TEXT,
  PRIMARY KEY (session_id, turn_id)
) STRICT;

-- A turn that sleeps until a time or, with no time, is paused.
CREATE TABLE rests (
  session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  until INTEGER,
  reason TEXT NOT NULL,
  needs_client INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A session's goal, from the start of its turn until another turn starts.
CREATE TABLE goals (
  session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  command TEXT NOT NULL,
  tries INTEGER NOT NULL,
  checks INTEGER NOT NULL DEFAULT 0,
  is_met INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Has its one row while `hearth pause` holds all lasting work.
CREATE TABLE pause (id INTEGER PRIMARY KEY CHECK (id = 1), since INTEGER NOT NULL) STRICT;
