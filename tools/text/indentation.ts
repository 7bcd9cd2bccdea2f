const STEPS = [4, 2, 8, 3];
const TAB_WIDTH = 4;

/** One line as a caller gave it, and as the file has it. */
export interface LinePair {
  given: string;
  actual: string;
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/**
 * Translates a caller's indentation into a file's, going by lines that both have. Gives nothing if the two disagree on
 * which lines are deeper, and the translation gives nothing for a line that would start left of the margin.
 * `fresh` is the caller's new text and `around` the file's nearby text: they show how wide a level is on each side.
 */
export function indentTranslator(
  pairs: LinePair[],
  fresh: string[],
  around: string[],
): ((indent: string) => string | undefined) | undefined {
  const known = new Map<string, string>();
  for (const { given, actual } of pairs) {
    if ((known.get(indentOf(given)) ?? indentOf(actual)) !== indentOf(actual)) return undefined;
    known.set(indentOf(given), indentOf(actual));
  }
  const fileStep = stepOf(around) ?? TAB_WIDTH;
  const ownStep = stepOf(pairs.map(({ given }) => given)) ?? stepOf(fresh) ?? fileStep;
  const levels = [...known]
    .map(([given, actual]) => ({ from: widthOf(given, ownStep), to: widthOf(actual, fileStep), actual }))
    .sort((left, right) => left.from - right.from);
  const [outermost] = levels;
  if (!outermost || levels.some(({ to }, index) => to <= (levels[index - 1]?.to ?? -1))) return undefined;

  const indents = [...known.values(), ...around.map(indentOf)];
  const hasTabs = (indents.find((indent) => indent.length > 1 || indent === "\t") ?? "").startsWith("\t");
  const isSame = [...known].every(([given, actual]) => given === actual);
  if (isSame && (known.size > 1 || outermost.from > 0 || indents.every((indent) => indent === ""))) {
    return (indent) => indent;
  }
  const isShifted = levels.length > 1 && levels.every(({ from, to }) => to - from === outermost.to - outermost.from);
  return (indent) => {
    const width = widthOf(indent, ownStep);
    const base = levels.findLast(({ from }) => from <= width) ?? outermost;
    const extra = width - base.from;
    if (extra === 0) return base.actual;
    const target = base.to + (isShifted ? extra : Math.trunc(extra / ownStep) * fileStep + (extra % ownStep));
    if (target < 0) return undefined;
    return hasTabs ? "\t".repeat(Math.floor(target / fileStep)) + " ".repeat(target % fileStep) : " ".repeat(target);
  };
}

function widthOf(indent: string, tabWidth: number): number {
  return indent.replaceAll("\t", " ".repeat(tabWidth)).length;
}

/** The commonest number of spaces by which these lines go one level in or out. */
function stepOf(lines: string[]): number | undefined {
  const indents = lines.filter((line) => line.trim()).map(indentOf);
  const widths = indents.filter((indent) => !indent.includes("\t")).map(({ length }) => length);
  if (widths.filter(Boolean).length < indents.length - widths.length) return undefined;
  const steps = widths.slice(1).map((width, index) => Math.abs(width - (widths[index] ?? 0)));
  const counts = STEPS.map((step) => steps.filter((found) => found === step).length);
  const most = Math.max(...counts);
  return most === 0 ? undefined : STEPS[counts.indexOf(most)];
}
