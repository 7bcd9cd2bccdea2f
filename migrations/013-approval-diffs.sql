-- The whole diff of an open approval whose event holds only some of it. It is stored before the approval is raised.
CREATE TABLE approval_diffs (
  approval_id TEXT NOT NULL,
  part INTEGER NOT NULL,
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  text TEXT NOT NULL,
  PRIMARY KEY (approval_id, part)
) STRICT;

CREATE TRIGGER approval_diff_ends AFTER UPDATE OF decision ON approvals
WHEN new.decision IS NOT NULL
BEGIN
  DELETE FROM approval_diffs WHERE approval_id = new.id;
END;
