CREATE TABLE worktrees (
  id INTEGER PRIMARY KEY,
  -- Null while it is being prepared. It is set in the transaction that creates the session.
  session_id TEXT UNIQUE REFERENCES sessions ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  root TEXT NOT NULL,
  -- The top of the checkout that it came from, and the project of both.
  origin TEXT NOT NULL,
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  base TEXT,
  -- The commit that it began at.
  start TEXT NOT NULL,
  port INTEGER,
  -- task: its branch is to be named after the first prompt. adopted: the user made it, so Hearth never removes it.
  kind TEXT NOT NULL CHECK (kind IN ('named', 'task', 'adopted')),
  state TEXT NOT NULL CHECK (state IN ('preparing', 'open', 'landed', 'discarded')),
  -- JSON, from the decision to remove it until it has left the disk: the files to set aside first, and where.
  removal TEXT,
  -- The attempts at one task share this, and one budget.
  group_id TEXT
) STRICT;
CREATE INDEX worktrees_by_state ON worktrees (state);
CREATE INDEX worktrees_by_group ON worktrees (group_id) WHERE group_id IS NOT NULL;

-- A session's landing. Once it has ended it has a status in place of a step, and stays until the session's next turn.
CREATE TABLE landings (
  session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  id TEXT NOT NULL,
  worktree_id INTEGER NOT NULL,
  -- Its place in the queue.
  position INTEGER NOT NULL,
  step TEXT,
  status TEXT,
  reason TEXT,
  -- JSON: what was asked for, with the harmless part of the caller. It never changes.
  terms TEXT NOT NULL,
  -- JSON: what recovery must know of the step.
  progress TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX landings_under_way ON landings (position) WHERE step IS NOT NULL;
