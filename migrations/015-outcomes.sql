-- How a session's last turn ended. The row goes when a person has looked.
CREATE TABLE outcomes (
  session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  turn_id TEXT NOT NULL,
  status TEXT NOT NULL,
  reason TEXT
) STRICT, WITHOUT ROWID;
