import type { Role } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";

/** Who is behind a request. A turn keeps its caller's environment in memory, after the connection has gone. */
export interface Caller {
  name: string;
  env: Env;
  role: Role;
}
