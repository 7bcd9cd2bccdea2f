/** `docs/guides/web.md` states these. A signed-in page's messages may be as large as the daemon's own frames. */
export const WEB_LIMITS = {
  linkMinutes: 10,
  credentialDays: 30,
  /** TCP connections of any kind. */
  connections: 256,
  /** Sockets that have not signed in yet. One more ends the oldest, so idle strangers cannot keep a page out. */
  strangers: 32,
  handshakeBytes: 4096,
  handshakeMs: 10_000,
  pages: 64,
  /** Past either of these, a page's further calls wait. */
  callsAtOnce: 64,
  callsPerSecond: 200,
  /** With more than this unsent to a page, nothing more is read from the page or from the daemon for it. */
  unsentBytes: 1024 * 1024,
  missedHeartbeats: 30,
} as const;
