import type { UsageTotal } from "../../../protocol/content/cost.ts";
import type { Result } from "../../../protocol/methods/methods.ts";
import { projectName } from "../board/standing.ts";

export type Report = Result<"usage/report">;

/** `key` is a date such as `2030-01-31`. A day with no request has no `total`. */
export interface Day {
  key: string;
  total?: UsageTotal;
}

const DAY_MS = 86_400_000;
const MOST_TICKS = 4;

/** Every day of the period, in order. The daemon's dates hold, though this device may be in another time zone. */
export function daysOf({ since, groups }: Report, count: number): Day[] {
  const noon = new Date(since + DAY_MS / 2);
  const first = Date.UTC(noon.getFullYear(), noon.getMonth(), noon.getDate());
  const keys = Array.from({ length: count }, (_, day) => new Date(first + day * DAY_MS).toISOString().slice(0, 10));
  const totals = new Map(groups.map(({ key, total }) => [key, total]));
  return [...new Set([...keys, ...totals.keys()])].sort().map((key) => ({ key, total: totals.get(key) }));
}

export function dayName(key: string): string {
  return new Date(key).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
}

/** Round amounts from zero up to the first that is at least `most`. */
export function ticksUpTo(most: number): number[] {
  if (most <= 0) return [0];
  const power = 10 ** Math.floor(Math.log10(most / MOST_TICKS));
  const step = power * ([1, 2, 5].find((times) => times * power * MOST_TICKS >= most) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}

/** The last step of each path, or the whole path where two end alike. */
export function shortNames(paths: string[]): string[] {
  const ends = paths.map(projectName);
  return ends.map((end, index) => (ends.indexOf(end) === ends.lastIndexOf(end) ? end : (paths[index] ?? end)));
}
