-- A large content is a list of compressed pieces, which its other versions share. Its `bytes` are then empty, and
-- `pieces` is a JSON array of their ids. No id is given out twice, so a list never comes to mean other bytes.
ALTER TABLE contents ADD COLUMN pieces TEXT;

-- `uses` counts the contents that list a piece. It changes often, so the bytes are in a table of their own.
CREATE TABLE pieces (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  digest BLOB NOT NULL UNIQUE,
  uses INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE piece_bytes (id INTEGER PRIMARY KEY REFERENCES pieces ON DELETE CASCADE, deflated BLOB NOT NULL) STRICT;

CREATE TRIGGER piece_added AFTER INSERT ON piece_bytes
  BEGIN UPDATE journal_size SET bytes = bytes + length(new.deflated); END;
CREATE TRIGGER piece_freed AFTER DELETE ON piece_bytes
  BEGIN UPDATE journal_size SET bytes = bytes - length(old.deflated); END;

CREATE TRIGGER pieces_listed AFTER INSERT ON contents WHEN new.pieces IS NOT NULL
BEGIN
  UPDATE journal_size SET bytes = bytes + length(new.pieces);
  UPDATE pieces SET uses = uses + 1 WHERE id IN (SELECT value FROM json_each(new.pieces));
END;
CREATE TRIGGER pieces_unlisted AFTER DELETE ON contents WHEN old.pieces IS NOT NULL
BEGIN
  UPDATE journal_size SET bytes = bytes - length(old.pieces);
  UPDATE pieces SET uses = uses - 1 WHERE id IN (SELECT value FROM json_each(old.pieces));
  DELETE FROM pieces WHERE uses = 0 AND id IN (SELECT value FROM json_each(old.pieces));
END;

CREATE INDEX open_change_sets ON change_sets (id) WHERE state = 'open';
