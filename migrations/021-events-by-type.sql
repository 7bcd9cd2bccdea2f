-- A turn looks up a few rare events, which must not cost a pass over a long session.
CREATE INDEX events_by_type ON events (session_id, type, seq);
