-- The fields of a request that a server has refused for one model. `server` is the provider's name and a hash of its address.
CREATE TABLE refused_fields (
  server TEXT NOT NULL,
  model TEXT NOT NULL,
  field TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (server, model, field)
) STRICT, WITHOUT ROWID;
