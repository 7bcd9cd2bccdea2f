import type { Role } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";

/** Who is behind a request. A turn keeps its caller's environment in memory, after the connection has gone. */
export interface Caller {
  name: string;
  env: Env;
  role: Role;
  /** Set on a caller that was restored after a restart: the names of the variables that were not stored. */
  leftOut?: string[];
}

/** What the daemon does by itself is put down to this name, which no client can take. */
export const DAEMON_NAME = "hearth";
