-- For a watch on a forge: what is polled. Its `version` is then JSON, of what the session has been told.
ALTER TABLE watches ADD COLUMN target TEXT;
-- Why it cannot be polled, for as long as that is so.
ALTER TABLE watches ADD COLUMN problem TEXT;
CREATE INDEX watches_by_target ON watches (target) WHERE target IS NOT NULL;

-- What Hearth has posted as the user, which must wake no session.
CREATE TABLE forge_posts (
  -- Such as github.com/owner/name#12.
  place TEXT NOT NULL,
  -- Of the text. For a merge it is `merge`, and `id` is then that of the session.
  digest TEXT NOT NULL,
  -- The forge's own. Null from just before the post is sent until its answer is known.
  id TEXT,
  at INTEGER NOT NULL
) STRICT;
CREATE INDEX forge_posts_by_place ON forge_posts (place);
