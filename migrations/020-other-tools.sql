-- The entries of other tools' files that the user has confirmed, one by one. It stands apart from `trust`, so that
-- neither can void the other.
CREATE TABLE confirmations (
  -- A project, or the empty string for the user's own files.
  scope TEXT NOT NULL,
  digest TEXT NOT NULL,
  -- Whether it is a hook that can block a call.
  is_guard INTEGER NOT NULL,
  PRIMARY KEY (scope, digest)
) STRICT, WITHOUT ROWID;
