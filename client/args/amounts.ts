import { UsageError } from "./command.ts";

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const NUMBER = String.raw`(\d+(?:\.\d+)?|\.\d+)`;

/** In seconds. */
export function durationFlag(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  const [, count, unit = "s"] = new RegExp(`^${NUMBER}([smhd])?$`).exec(typed) ?? [];
  const seconds = Number(count) * (UNIT_SECONDS[unit] ?? 1);
  if (!(seconds > 0)) throw new UsageError(`--${flag} must be a time above 0: seconds, or such as 90s, 30m, 2h or 7d.`);
  return seconds;
}

export function dollarsFlag(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  const dollars = Number(new RegExp(`^\\$?${NUMBER}$`).exec(typed)?.[1]);
  if (!(dollars > 0)) throw new UsageError(`--${flag} must be an amount of US dollars above 0, such as 2.50.`);
  return dollars;
}

/** The seconds from now until a local time of day next comes, or until a date and time. */
export function momentFlag(flag: string, typed: string, now = new Date()): number {
  const moment = nextTimeOfDay(typed, now) ?? dateAndTime(typed);
  if (!moment) throw new UsageError(`--${flag} must be a time such as 14:30, or such as "2030-01-31 14:30".`);
  if (moment <= now) throw new UsageError(`--${flag} ${typed} is in the past.`);
  return (moment.getTime() - now.getTime()) / 1000;
}

function nextTimeOfDay(typed: string, now: Date): Date | undefined {
  const [, hour, minute, second = 0] = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(typed) ?? [];
  if (hour === undefined) return undefined;
  const inDays = (days: number): Date =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, Number(hour), Number(minute), Number(second));
  return inDays(0) > now ? inDays(0) : inDays(1);
}

function dateAndTime(typed: string): Date | undefined {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)$/.exec(typed) ?? [];
  const moment = new Date(`${day}T${time}`);
  if (!day || Number.isNaN(moment.getTime())) return undefined;
  // Date takes 31 February for a day in March.
  return new Date(day).toISOString().startsWith(day) ? moment : undefined;
}
