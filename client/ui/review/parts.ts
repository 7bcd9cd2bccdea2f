import type { Stop } from "../../core/review/desk.ts";

const MOST_STOPS = 60;
const MOST_LINES = 1500;

/** A run of stops that is drawn at one time. `end` is the index after its last. */
export interface Part {
  start: number;
  end: number;
}

/** A large review is drawn a part at a time, so that the work of drawing does not grow with it. */
export function partAround(stops: Stop[], cursor: number): Part {
  let [start, lines] = [0, 0];
  for (const [index, { hunk }] of stops.entries()) {
    if (index - start === MOST_STOPS || lines >= MOST_LINES) {
      if (index > cursor) return { start, end: index };
      [start, lines] = [index, 0];
    }
    lines += hunk?.lines.length ?? 0;
  }
  return { start, end: stops.length };
}
