/** From `start` up to `end`, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|.[\p{M}\p{Emoji_Modifier}]*(?:\u200d.\p{M}*)*/gsu;
const LONGEST_LINE = 1000;
/** Lines that share less than this are different lines, and marking their words would only be noise. */
const LEAST_SHARED = 0.4;

/** The comparisons that are left. Without any, lines go unmarked. */
export interface Effort {
  left: number;
}

/** The words in which two lines differ, or nothing if the lines are not alike. */
export function changedWords(before: string, after: string, effort: Effort): [Span[], Span[]] | undefined {
  if (effort.left <= 0 || Math.max(before.length, after.length) > LONGEST_LINE) return undefined;
  const [old, now] = [before.match(WORD) ?? [], after.match(WORD) ?? []];
  effort.left -= (old.length + 1) * (now.length + 1);
  const [oldShared, nowShared] = sharedWords(old, now);
  const shared = inkOf(old.filter((_, index) => oldShared.has(index)).join(""));
  if (2 * shared < LEAST_SHARED * (inkOf(before) + inkOf(after))) return undefined;
  return [spansOf(old, oldShared), spansOf(now, nowShared)];
}

function inkOf(text: string): number {
  return text.replace(/\s/g, "").length;
}

/** The places of a longest common subsequence, in each list. */
function sharedWords(old: string[], now: string[]): [Set<number>, Set<number>] {
  const width = now.length + 1;
  const lengths = new Uint16Array((old.length + 1) * width);
  const at = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--)
    for (let j = now.length - 1; j >= 0; j--)
      lengths[i * width + j] = old[i] === now[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
  const [inOld, inNow] = [new Set<number>(), new Set<number>()];
  for (let i = 0, j = 0; i < old.length && j < now.length; ) {
    if (old[i] === now[j]) {
      inOld.add(i++);
      inNow.add(j++);
    } else if (at(i + 1, j) >= at(i, j + 1)) i++;
    else j++;
  }
  return [inOld, inNow];
}

/** Changed words with only a space between them make one span. */
function spansOf(words: string[], shared: Set<number>): Span[] {
  const spans: Span[] = [];
  let start = 0;
  for (const [index, word] of words.entries()) {
    const end = start + word.length;
    const last = spans.at(-1);
    if (!shared.has(index)) {
      if (last && (last.end === start || (last.end === start - 1 && words[index - 1] === " "))) last.end = end;
      else spans.push({ start, end });
    }
    start = end;
  }
  return spans;
}
