const MOST_NEAR = 3;
const LEAST_LIKENESS = 0.4;

/** The names that share most pairs of letters with a wrong one, the nearest first. */
export function nearNames(wrong: string, names: string[]): string[] {
  const wanted = pairsOf(wrong);
  return names
    .map((name) => {
      const pairs = pairsOf(name);
      const shared = [...pairs].filter((pair) => wanted.has(pair)).length;
      return { name, likeness: (2 * shared) / (pairs.size + wanted.size) };
    })
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, MOST_NEAR)
    .map(({ name }) => name);
}

function pairsOf(name: string): Set<string> {
  const padded = ` ${name.toLowerCase()} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, index) => padded.slice(index, index + 2)));
}
