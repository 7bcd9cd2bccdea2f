const LONGEST_MARK = 160;
const SHORT_LINE = 20;
const COMMENT = /^(?:#|\/\/|\{?\/\*|<!--|--|;|%|\(|\[|\.{3}|…)/;
const DOTS = /\.{3}|…/;
const OLD_PART =
  /\b(?:rest|remain(?:ing|der)|existing|previous|original|other|everything else|unchanged|omitted|same)\b/i;
const SAYS_SO =
  /\b(?:rest|remainder) of (?:the )?(?:file|code|class|function|module|implementation)\W*$|\b(?:rest|remaining|existing|previous|original|other|everything else)\b.*\b(?:unchanged|omitted|the same|as before|as is|(?:goes|code) here)\W*$|\bkeep (?:the )?existing code\b/i;

/**
 * The line of `content` that stands in for text of `old`, such as "# ... rest unchanged ...". A line that the file has
 * already is content, and so is any line in a version that loses nothing to speak of.
 */
export function elisionIn(content: string, old: string): string | undefined {
  const [before, after] = [visibleLines(old), visibleLines(content)];
  const known = new Set(before);
  const marks = after.filter((line) => isMark(line) && !known.has(line));
  if (marks.length === 0) return undefined;
  const lost = linesLost(before, after).length;
  return lost > 2 || (lost > 0 && after.length - marks.length < before.length) ? marks[0] : undefined;
}

/** Whether `content` drops more of `old` than one short line, such as a version number. */
export function losesText(content: string, old: string): boolean {
  const [first = "", second] = linesLost(visibleLines(old), visibleLines(content));
  return second !== undefined || first.length > SHORT_LINE;
}

function linesLost(before: string[], after: string[]): string[] {
  const kept = new Set(after);
  return before.filter((line) => !kept.has(line));
}

function isMark(line: string): boolean {
  if (line.length > LONGEST_MARK || !COMMENT.test(line) || /^(?:\[|\()?\.{3}\w\S*$/.test(line)) return false;
  return (DOTS.test(line) && OLD_PART.test(line) && !/[[(,] ?\.{3}\w+[\]),]/.test(line)) || SAYS_SO.test(line);
}

function visibleLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
