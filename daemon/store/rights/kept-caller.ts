import type { Role } from "../../../protocol/content/event-parts.ts";
import type { Env } from "../../../protocol/environment.ts";

/** What is stored of a caller. `leftOut` has the names of the other variables, and never a value. */
export interface KeptCaller {
  name: string;
  role: Role;
  env: Env;
  leftOut: string[];
}
