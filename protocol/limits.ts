const MIB = 1024 * 1024;

/** Announced by `initialize`. Each is far above real use; past one, the daemon refuses with `LimitExceeded`. */
export const LIMITS = {
  frameBytes: 32 * MIB,
  headerBytes: 8192,
  nesting: 128,
  frameValues: 100_000,
  connections: 512,
  queueBytes: 16 * MIB,
  queuedPrompts: 1000,
  batchCalls: 500,
  agentsAtOnce: 8,
  agentsInTurn: 64,
  agentDepth: 2,
  watches: 10_000,
} as const;

/** In characters, for all of a batch's results together. */
export const LEAST_BUDGET = 1000;

/** Anthropic's limit, the tightest among the large providers: 5 MiB once in base64. */
export const LARGEST_IMAGE = 3.75 * MIB;
export const TOO_LARGE = "it is over 3.75 MiB. Scale it down, or save it as JPEG";
