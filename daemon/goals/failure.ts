/** The lines of a check's output, without what differs from run to run: times, counts, addresses and their order. */
export function linesOf(output: string): Set<string> {
  const steady = output.replace(/\b(0x)?[\da-f]{6,}\b/gi, "#").replace(/\d+([.,]\d+)?/g, "#");
  return new Set(steady.split("\n").map((line) => line.trim()));
}
