import { dirname } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { realPathOf } from "../../../tools/folder.ts";
import type { Fingerprint, Origin } from "../../store/logs.ts";
import { Admission, type Admitted } from "../common/admission.ts";
import { FOREIGN_FORMATS } from "./formats.ts";
import type { Emit } from "./job.ts";
import { openLog } from "./open-log.ts";

/** One batch is one transaction. */
const BATCH_CHARACTERS = 256 * 1024;

export interface Reading {
  fingerprint: Fingerprint;
  origin: Origin;
  warnings: string[];
}

/** With a `sessionId`, the log's events go to the daemon as those of that session. */
export async function read({ path, sessionId }: { path: string; sessionId?: string }, emit: Emit): Promise<Reading> {
  const { format, log, warnings } = await openLog(path);
  const admission = new Admission(log, format, realPathOf(dirname(path)));
  let events: Admitted[] = [];
  let size = 0;
  for await (const event of admission.events(sessionId ?? "")) {
    if (!sessionId) continue;
    events.push(event);
    size += JSON.stringify(event).length;
    if (size < BATCH_CHARACTERS) continue;
    await emit({ events });
    [events, size] = [[], 0];
  }
  if (events.length > 0) await emit({ events });
  const origin = { format: log.header.format, original: log.header.original };
  return { fingerprint: admission.fingerprint, origin, warnings: warnings() };
}

export async function find({ env }: { env: Env }): Promise<string[]> {
  return (await Promise.all(Object.values(FOREIGN_FORMATS).map((format) => format.findLogs(env)))).flat();
}
