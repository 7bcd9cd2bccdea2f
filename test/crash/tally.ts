// Counts the steps that were struck, and prints them after a long run.
import { afterAll } from "vitest";

export const IS_LONG = Boolean(process.env.HEARTH_TEST_LONG);

const tally: Record<string, Record<string, number>> = {};
export function count(kind: string, step: string): void {
  tally[step] = { ...tally[step], [kind]: (tally[step]?.[kind] ?? 0) + 1 };
}

afterAll(() => {
  if (!IS_LONG) return;
  const all = {};
  for (const [kind, times] of Object.values(tally).flatMap(Object.entries)) all[kind] = (all[kind] ?? 0) + times;
  console.table({ ...tally, all });
});
