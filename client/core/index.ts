// What a client that has no Node needs. Nothing that this file reaches imports Node or, at run time, zod.
export type { Client } from "./client.ts";
export { connectThrough, type TransportOptions } from "./connect.ts";
export { type DiffLine, diffLines, type Hunk } from "./diff/lines.ts";
export { type FileDiff, parseDiff } from "./diff/parse.ts";
export { PagedSession, type PagedSessionOptions } from "./paged-session.ts";
export { PausedError } from "./paused-turn.ts";
export { Session } from "./session.ts";
export type { RpcMessage, Transport, TransportListener } from "./transport.ts";
export { failedCommandOf, isCommand, printedLines, urlsIn } from "./view/output.ts";
export { applyDelta, applyEvent, createView } from "./view/reducer.ts";
export type * from "./view/view.ts";
