const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** A length of time in its two largest units, such as `2h 5m`. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const counts = UNITS.map(([unit, size], index) => ({
    unit,
    count: Math.floor((seconds % (UNITS[index - 1]?.[1] ?? Infinity)) / size),
  }));
  const first = counts.findIndex(({ count }) => count > 0);
  const shown = first < 0 ? [] : counts.slice(first, first + 2).filter(({ count }) => count > 0);
  return shown.map(({ unit, count }) => count + unit).join(" ") || "0s";
}

/** Local time, such as `14:05`. Seconds are added for what is close to `now`, and the date for another day. */
export function clockTime(at: number, now = Date.now()): string {
  const date = new Date(at);
  const time = date.toTimeString().slice(0, Math.abs(at - now) < 120_000 ? 8 : 5);
  if (date.toDateString() === new Date(now).toDateString()) return time;
  const year = date.getFullYear() === new Date(now).getFullYear() ? "" : ` ${date.getFullYear()}`;
  return `${time} on ${date.getDate()} ${MONTHS[date.getMonth()]}${year}`;
}
