import type { Readable, Writable } from "node:stream";
import type { Program, Sandbox } from "../sandbox/sandbox.ts";

export interface Startup extends Program {
  sandbox?: Sandbox;
}

export interface Pipes {
  stdin: Writable;
  stdout: Readable;
  /** Ends a process that has broken its protocol, and fails the work under way. Does nothing once it has ended. */
  fail(why: string): void;
}

/** What talks to a warm process. */
export interface WarmClient {
  /** Whether the process, although late, has shown within the last `ms` that it is at work. */
  isAtWork(ms: number): Promise<boolean>;
}

/** Work throws this error to have the process replaced, and to be run again with the new one. */
export class Outdated extends Error {}

export interface WarmJob {
  startup: Startup;
  /** The caller stops waiting. Work that has begun goes on, so that the process is left in a known state. */
  signal: AbortSignal;
  /** A process that takes longer is taken to hang, and is ended, unless it shows that it is at work. */
  timeoutSeconds: number;
}

/** Long-lived processes that all sessions share. Each does one job at a time. */
export interface WarmPrograms<Client> {
  /** Whether any process has been started that `has` could be true of. */
  readonly isUsed: boolean;
  /** Whether the process runs, or has crashed and is due for a restart. */
  has(startup: Startup): boolean;
  /** Starts the process if need be. A `ToolError` tells of a crash or a hang. */
  use<Result>(job: WarmJob, work: (client: Client) => Promise<Result>): Promise<Result>;
}

/**
 * A mount that guards a file is lost when an editor replaces that file. Over a long life that is bound to happen, so such
 * a process gets the project read-only.
 */
export function forLongLife(sandbox: Sandbox | undefined, root: string): Sandbox | undefined {
  return sandbox && { ...sandbox, root, projectFolders: [root], isRootReadOnly: true, readable: undefined };
}
