import { structuredPatch } from "diff";

const LF = 0x0a;
const CONTEXT = 3;
/** Finding the shortest diff takes time in the square of its edits, so all the files of a change share this much. */
const EFFORT = 250_000;
const LEAST_EDITS = 8;
const LONGEST_COMPARED = 64 * 1024;
const MOST_REGIONS = 300;
const BLOCK = 4096;

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  /** The hunk's lines, each after its sign, with LFs between them. */
  body: string;
}

/** Compares UTF-8 texts as bytes, so that only the lines near a change ever become strings. */
export class Differ {
  private effort = EFFORT;

  hunks(before: Buffer, after: Buffer): Hunk[] {
    const whole = this.shortest(before, after);
    if (whole) return whole;
    const hunks: Hunk[] = [];
    const passed = { old: 0, new: 0 };
    for (let regions = 1; !before.equals(after); regions++) {
      const start = linesBack(before, commonStart(before, after), CONTEXT);
      const same = countLines(before.subarray(0, start));
      [before, after] = [before.subarray(start), after.subarray(start)];
      const [oldEnd, newEnd] = regionEnds(before, after, regions < MOST_REGIONS);
      const [removed, added] = [before.subarray(0, oldEnd), after.subarray(0, newEnd)];
      for (const hunk of this.shortest(removed, added) ?? [replaced(removed, added)]) {
        hunks.push({
          ...hunk,
          oldStart: hunk.oldStart + passed.old + same,
          newStart: hunk.newStart + passed.new + same,
        });
      }
      passed.old += same + countLines(removed);
      passed.new += same + countLines(added);
      [before, after] = [before.subarray(oldEnd), after.subarray(newEnd)];
    }
    return hunks;
  }

  private shortest(before: Buffer, after: Buffer): Hunk[] | undefined {
    if (before.length + after.length > 2 * LONGEST_COMPARED) return undefined;
    const lines = countLines(before) + countLines(after);
    if (this.effort <= 0 && lines > 100) return undefined;
    // Among lines that repeat, each edit that is tried can also cost a pass over them all.
    const affordable = Math.min(Math.sqrt(Math.max(0, this.effort) / 2), (4 * this.effort) / (lines + 1));
    const maxEditLength = Math.max(LEAST_EDITS, Math.floor(affordable));
    const patch = structuredPatch("", "", before.toString(), after.toString(), "", "", {
      context: CONTEXT,
      maxEditLength,
    });
    const edits = patch?.hunks.flatMap((hunk) => hunk.lines).filter((line) => line[0] !== " ").length ?? maxEditLength;
    this.effort -= edits ** 2 + lines;
    return patch?.hunks.map(({ lines: body, ...range }) => ({ ...range, body: body.join("\n") }));
  }
}

/** Where the texts, which differ within their first lines, agree again, with the context that follows. */
function regionEnds(before: Buffer, after: Buffer, mayResume: boolean): [number, number] {
  const first = commonStart(before, after);
  let [oldEnd, newEnd] = [before.length, after.length];
  for (let distance = 1; mayResume && first + distance < before.length; distance *= 2) {
    const at = linesOn(before, first + distance - 1, 1);
    const landmark = before.subarray(at - 1, linesOn(before, at, 2 * CONTEXT + 1));
    if (at + landmark.length > before.length) break;
    const found = after
      .subarray(0, at + landmark.length + 4 * distance + BLOCK)
      .indexOf(landmark, Math.max(0, first - 1));
    if (found === -1) continue;
    [oldEnd, newEnd] = [linesOn(before, at, CONTEXT), linesOn(after, found + 1, CONTEXT)];
    break;
  }
  const common = commonEnd(before.subarray(first, oldEnd), after.subarray(first, newEnd));
  const spare = oldEnd - linesOn(before.subarray(0, oldEnd), oldEnd - common, CONTEXT + 1);
  return [oldEnd - spare, newEnd - spare];
}

/** Everything between the first and the last line that differ is shown as replaced. */
function replaced(before: Buffer, after: Buffer): Hunk {
  const start = linesBack(before, commonStart(before, after), 0);
  const common = commonEnd(before.subarray(start), after.subarray(start));
  const startsLine = (bytes: Buffer): boolean => bytes.length - common === start || bytes.at(-common - 1) === LF;
  const kept =
    startsLine(before) && startsLine(after) ? common : before.length - linesOn(before, before.length - common, 1);
  const body = [
    signed(" ", before.subarray(0, start)),
    signed("-", before.subarray(start, before.length - kept)),
    signed("+", after.subarray(start, after.length - kept)),
    signed(" ", before.subarray(before.length - kept)),
  ];
  const range = { oldStart: 1, oldLines: countLines(before), newStart: 1, newLines: countLines(after) };
  return { ...range, body: body.filter(Boolean).join("\n") };
}

function signed(sign: string, lines: Buffer): string {
  const marked = Buffer.alloc(lines.length + countLines(lines), sign);
  for (let from = 0, to = 1; from < lines.length; from++) {
    const byte = lines[from] ?? 0;
    marked[to] = byte;
    to += byte === LF ? 2 : 1;
  }
  if (lines.length === 0) return "";
  return lines.at(-1) === LF
    ? marked.toString("utf8", 0, marked.length - 1)
    : `${marked}\n\\ No newline at end of file`;
}

function commonStart(left: Buffer, right: Buffer): number {
  const most = Math.min(left.length, right.length);
  let same = 0;
  while (same + BLOCK <= most && left.compare(right, same, same + BLOCK, same, same + BLOCK) === 0) same += BLOCK;
  while (same < most && left[same] === right[same]) same++;
  return same;
}

function commonEnd(left: Buffer, right: Buffer): number {
  const most = Math.min(left.length, right.length);
  let same = 0;
  const block = (bytes: Buffer): Buffer => bytes.subarray(bytes.length - same - BLOCK, bytes.length - same);
  while (same + BLOCK <= most && block(left).equals(block(right))) same += BLOCK;
  while (same < most && left[left.length - 1 - same] === right[right.length - 1 - same]) same++;
  return same;
}

/** The start of the line that lies `count` lines before the one at `offset`. */
function linesBack(bytes: Buffer, offset: number, count: number): number {
  const start = bytes.subarray(0, offset).lastIndexOf(LF) + 1;
  return count === 0 || start === 0 ? start : linesBack(bytes, start - 1, count - 1);
}

/** Just past the `count`th line end from `offset`, or else the end of the text. */
function linesOn(bytes: Buffer, offset: number, count: number): number {
  return count === 0 ? offset : linesOn(bytes, bytes.indexOf(LF, offset) + 1 || bytes.length, count - 1);
}

function countLines(bytes: Buffer): number {
  let count = bytes.length === 0 || bytes.at(-1) === LF ? 0 : 1;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === LF) count++;
  return count;
}
