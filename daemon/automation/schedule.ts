import { Cron } from "croner";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";

/** The schedule's first time after `after`, in the time zone of the client that set it. */
export function nextOf(pattern: string, after: number, { TZ }: Env): number | undefined {
  try {
    // croner would take a pattern with a colon for a single date.
    if (pattern.includes(":")) throw new Error("it has a colon");
    return new Cron(pattern, { timezone: zoneOf(TZ) }).nextRun(new Date(after))?.getTime();
  } catch (error) {
    const example = 'Give minute, hour, day, month and weekday, such as "0 9 * * 1-5".';
    throw new HearthError("InvalidParams", `${pattern} is no schedule (${messageOf(error)}). ${example}`);
  }
}

/** `TZ` may also name a file or a POSIX rule, which leaves the zone to the system. */
function zoneOf(name: string | undefined): string | undefined {
  try {
    return name && new Intl.DateTimeFormat("en", { timeZone: name.replace(/^:/, "") }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export function describeTime(pattern: string | undefined, dueAt: number, now: number): string {
  const time = (at: number): string => `${new Date(at).toISOString().slice(0, 19)}Z`;
  const came = `${pattern ? `The schedule ${pattern}` : "Its time"} came due at ${time(dueAt)}.`;
  return now - dueAt < 60_000 ? came : `${came} It is now ${time(now)}, and this stands for every time missed since.`;
}
