export const ERRORS = {
  ParseError: { code: -32700, meaning: "The frame is not JSON, or its header is malformed." },
  InvalidRequest: { code: -32600, meaning: "The JSON is not one JSON-RPC 2.0 request." },
  MethodNotFound: { code: -32601, meaning: "There is no such method." },
  InvalidParams: { code: -32602, meaning: "The params do not fit the method; the message names the field." },
  Internal: { code: -32603, meaning: "A fault in Hearth. `hearth daemon logs` has the details." },
  Cancelled: { code: -32800, meaning: "The client stopped the call with `tools/cancel`." },
  NotFound: { code: 1001, meaning: "No session, turn, approval or folder has that id or path." },
  Ambiguous: { code: 1002, meaning: "The id prefix fits more than one; give more of it." },
  Forbidden: { code: 1003, meaning: "Only the user may do this, and the connection acts as an agent." },
  AlreadyAnswered: { code: 1004, meaning: "Another answer came first; the message says whose." },
  Busy: { code: 1005, meaning: "The session is in a turn; cancel it or wait." },
  LimitExceeded: { code: 1006, meaning: "A limit announced by `initialize` was passed." },
  Stopping: { code: 1007, meaning: "The daemon is draining; connect again once it has gone." },
  StorageBusy: { code: 1008, meaning: "Another program holds the database's write lock; try again." },
  StorageFailed: { code: 1009, meaning: "The disk is full, or the database is damaged or too new." },
  BadConfig: { code: 1010, meaning: "A config file or variable is wrong; the message names it." },
  NoCredentials: { code: 1011, meaning: "No key was found for the provider." },
  ProviderFailed: { code: 1012, meaning: "The model provider refused or could not be reached." },
  Conflict: { code: 1013, meaning: "Files changed in a way that clashes with the request; nothing was touched." },
  Unreachable: { code: 1014, meaning: "Raised by the library: no daemon answers, or the connection was lost." },
  McpFailed: { code: 1030, meaning: "An MCP server cannot be used, needs a sign-in, or failed." },
} as const;

export type ErrorKind = keyof typeof ERRORS;

/** A failure that is meant for the user: its message names the cause and the way out. */
export class HearthError extends Error {
  override readonly name = "HearthError";
  readonly kind: ErrorKind;
  readonly code: number;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
    this.code = ERRORS[kind].code;
  }

  static fromCode(code: number, message: string): HearthError {
    const kinds = Object.keys(ERRORS) as ErrorKind[];
    return new HearthError(kinds.find((kind) => ERRORS[kind].code === code) ?? "Internal", message);
  }
}

export function isError(error: unknown, kind: ErrorKind): error is HearthError {
  return error instanceof HearthError && error.kind === kind;
}

export function isStorageError(error: unknown): error is HearthError {
  return isError(error, "StorageFailed") || isError(error, "StorageBusy");
}

/** A quoted path of one of the build's chunks, whose names hold a hash of their content. */
const CHUNK = /(?:[\\/]dist|'\.)[\\/]([\w.-]+-[A-Z\d]{8}\.cjs)'/;

/** Chunks are loaded on first use, so one that a new build has removed can be missed anywhere. It is explained here. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const isMissing = ["ENOENT", "MODULE_NOT_FOUND"].includes(systemCode(error) ?? "");
  const chunk = isMissing && CHUNK.exec(error.message)?.[1];
  if (!chunk) return error.message;
  return (
    `Hearth was upgraded or rebuilt while it ran, and its file ${chunk} is gone. ` +
    "Run `hearth daemon stop`, reopen any Hearth that is open, and try again"
  );
}

/** The code that Node and SQLite put on their errors, such as `ENOENT` or `SQLITE_BUSY`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
