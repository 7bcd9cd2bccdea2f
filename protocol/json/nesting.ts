/** Parsers, validators and `JSON.stringify` all recurse, so what a file holds may nest no deeper than this. */
export const DEEPEST_NESTING = 200;

/** True of a value that holds itself, too. */
export function isTooDeep(value: unknown): boolean {
  let level = new Set([value]);
  for (let depth = 0; level.size > 0; depth++) {
    if (depth > DEEPEST_NESTING) return true;
    level = new Set([...level].flatMap((each) => (typeof each === "object" && each ? Object.values(each) : [])));
  }
  return false;
}
