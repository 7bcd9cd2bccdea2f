CREATE TABLE watches (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  -- JSON: what was asked for, and the rights and the server of whoever asked. It never changes.
  terms TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  -- For a time or a schedule.
  next_at INTEGER,
  -- For a file: its real path, and its version when it was last looked at.
  path TEXT,
  version TEXT,
  -- What has happened and is not yet in a prompt.
  happened TEXT,
  -- The fresh session that was made for that prompt.
  target_id TEXT REFERENCES sessions ON DELETE SET NULL,
  -- The turn of the last firing, which must end before the next.
  turn_id TEXT,
  firings INTEGER NOT NULL DEFAULT 0,
  spent_usd REAL NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX watches_by_session ON watches (session_id);
CREATE INDEX watches_by_expiry ON watches (expires_at);
CREATE INDEX watches_by_time ON watches (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX watches_by_path ON watches (path) WHERE path IS NOT NULL;
CREATE INDEX watches_by_turn ON watches (turn_id) WHERE turn_id IS NOT NULL;
CREATE INDEX watches_ready ON watches (id) WHERE happened IS NOT NULL;
CREATE INDEX watches_fired ON watches (id) WHERE firings > 0;
