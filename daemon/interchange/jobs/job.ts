import { HearthError } from "../../../protocol/errors.ts";
import type { LogProgress } from "../../../protocol/methods/logs.ts";
import type { Admitted } from "../common/admission.ts";

/** What a job hands to the daemon on its way. It goes on once the daemon has dealt with it. */
export type Piece = { progress: LogProgress } | { events: Admitted[] } | { draft: string };
export type Emit = (piece: Piece) => Promise<void>;

export function fileExists(path: string): HearthError {
  return new HearthError("Conflict", `${path} exists, and is left alone. Give another name.`);
}
