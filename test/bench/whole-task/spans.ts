/** In milliseconds of the wall clock, which the commands that time themselves read too. */
export interface Span {
  from: number;
  to: number;
}

export function now(): number {
  return performance.timeOrigin + performance.now();
}

export function lengthOf(spans: Span[]): number {
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}

/** How much of `whole` no span covers. */
export function uncovered(whole: Span, spans: Span[]): number {
  let reached = whole.from;
  let free = 0;
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    free += Math.max(0, from - reached);
    reached = Math.max(reached, to);
  }
  return free + Math.max(0, whole.to - reached);
}
