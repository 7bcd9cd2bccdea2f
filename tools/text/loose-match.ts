import { indentOf, indentTranslator, type LinePair } from "./indentation.ts";
import { Lines } from "./lines.ts";
import { withoutLineEnd } from "./spans.ts";

const MOST_PLACES = 5;
const LINES_AROUND = 100;
const LINE_NUMBER = /^ *(\d+)(?:[\t→]|$)/;
/** Each stands for one code unit, so a plain line keeps its columns. */
const PLAIN_FORMS: [RegExp, string][] = [
  [/[\u2018-\u201b]/g, "'"],
  [/[\u201c-\u201f]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, "-"],
  [/[\u00a0\u2002-\u200a\u202f]/g, " "],
];

/** A line of a change, without its end: kept (a space), removed (`-`) or added (`+`). */
export interface SignedLine {
  sign: string;
  text: string;
}

/** Whether the sought text may begin, or end, in the middle of a line. */
export interface OpenEnds {
  start?: boolean;
  end?: boolean;
}

export interface LoosePlace {
  /** From 0. */
  line: number;
  /** Where the match begins, counted from the first line's first visible character. */
  column: number;
}

/** Finds lines whatever their indentation, trailing spaces, quotes and dashes, in time linear in the file. */
export class LooseMatcher {
  private readonly keys: Lines;

  constructor(private readonly lines: Lines) {
    // A match of white space starts only where a run does, or a long run would be passed over once for each blank.
    const trimmed = plain(lines.text).replace(/(?<![ \t\r])[ \t\r]+(?=\n|$)|(?<=^|\n)[ \t]+/g, "");
    this.keys = new Lines(lines.text.endsWith("\n") ? trimmed : `${trimmed}\n`);
  }

  /** The first few places. Text that is all blank has none. */
  placesOf(sought: string[], open: OpenEnds = {}): LoosePlace[] {
    const body = sought.map(keyOf).join("\n");
    if (body.trim() === "") return [];
    const needle = `${open.start ? "" : "\n"}${body}${open.end ? "" : "\n"}`;
    return occurrences(`\n${this.keys.text}`, needle).map((at) => {
      const offset = open.start ? at - 1 : at;
      const line = this.keys.lineAt(offset);
      return { line, column: offset - (this.keys.offsetOf(line) ?? 0) };
    });
  }

  /** The lines near a match, which show how the file is indented. */
  around(line: number, count: number): string[] {
    const to = Math.min(this.lines.length, line + count + LINES_AROUND);
    return this.lines.slice(Math.max(0, line - LINES_AROUND), to).split("\n");
  }

  linesAt(line: number, count: number): string[] {
    return Array.from({ length: count }, (_, index) => withoutLineEnd(this.lines.at(line + index) ?? ""));
  }
}

export function keyOf(line: string): string {
  const text = plain(line);
  let end = text.length;
  while (end > 0 && " \t\r".includes(text.charAt(end - 1))) end--;
  return text.slice(indentOf(text).length, end);
}

export function plain(text: string): string {
  return PLAIN_FORMS.reduce((result, [fancy, form]) => result.replace(fancy, form), text);
}

/** Whether these lines were pasted with the rising numbers that `read_file` puts before them. */
export function isNumbered(lines: string[]): boolean {
  const numbers = lines.map((line) => Number(LINE_NUMBER.exec(line)?.[1]));
  return numbers.every((number, index) => number === (numbers[0] ?? 0) + index);
}

export function withoutNumber(line: string): string {
  return line.replace(LINE_NUMBER, "");
}

/**
 * A change in the file's own style: its kept and removed lines become `actual`, and its added lines are indented to
 * suit. Gives nothing if the change nests its lines otherwise than the file. `skipsFirst` says that the first line's
 * indentation tells nothing, as when the change starts in the middle of that line.
 */
export function restyle(
  change: SignedLine[],
  actual: string[],
  around: string[],
  skipsFirst = false,
): SignedLine[] | undefined {
  const old = change.filter(({ sign }) => sign !== "+");
  const pairs = old.map(({ text }, index) => ({ given: text, actual: actual[index] ?? "" }));
  const telling = pairs.slice(skipsFirst ? 1 : 0).filter(({ given }) => keyOf(given));
  const fresh = change.filter(({ sign }) => sign !== "-").map(({ text }) => text);
  const translate = telling.length > 0 ? indentTranslator(telling, fresh, around) : (indent: string) => indent;
  if (!translate) return undefined;
  const straighten = straightener(pairs);

  const result: SignedLine[] = [];
  let removed: LinePair[] = [];
  let [next, added] = [0, 0];
  for (const { sign, text } of change) {
    if (sign !== "+") {
      const pair = pairs[next++] ?? { given: text, actual: text };
      if (sign === " " || added > 0) [removed, added] = [[], 0];
      if (sign === "-") removed.push(pair);
      result.push({ sign, text: pair.actual });
      continue;
    }
    const isFirst = skipsFirst && result.length === removed.length + added && added === 0;
    const indent = isFirst ? indentOf(actual[0] ?? "") + indentOf(text) : translate(indentOf(text));
    const body = withOwnMarks(text.slice(indentOf(text).length), removed[added++], straighten);
    if (indent === undefined && body) return undefined;
    result.push({ sign, text: body && indent + body });
  }
  return result;
}

/** Undoes the curly quotes and dashes that the caller wrote only where the file has plain ones. */
function straightener(pairs: LinePair[]): (text: string) => string {
  const given = pairs.map((pair) => pair.given).join("");
  const actual = new Set(pairs.map((pair) => pair.actual).join(""));
  const slips = new Set([...new Set(given)].filter((mark) => !actual.has(mark)).map(plain));
  return (text) =>
    text.replace(/[^ -~]/g, (mark) => (slips.has(plain(mark)) && !actual.has(mark) ? plain(mark) : mark));
}

/** What a new line shares with the line that it replaces, at its start and its end, keeps the file's characters. */
function withOwnMarks(body: string, replaced: LinePair | undefined, straighten: (text: string) => string): string {
  if (!replaced) return straighten(body);
  const { length } = keyOf(replaced.given);
  const visible = (line: string): string => line.slice(indentOf(plain(line)).length).slice(0, length);
  const [given, actual] = [visible(replaced.given), visible(replaced.actual)];
  // Trailing spaces that the caller only believed to be there are not brought in.
  const text = replaced.given.endsWith(" ") && !replaced.actual.endsWith(" ") ? body.trimEnd() : body;
  const most = Math.min(length, text.length);
  let [start, end] = [0, 0];
  while (start < most && text[start] === given[start]) start++;
  while (start + end < most && text.at(-1 - end) === given.at(-1 - end)) end++;
  return actual.slice(0, start) + straighten(text.slice(start, text.length - end)) + actual.slice(length - end);
}

/** Knuth-Morris-Pratt, since `indexOf` takes quadratic time on lines that repeat. Occurrences may overlap. */
function occurrences(haystack: string, needle: string): number[] {
  const borders = new Uint32Array(needle.length);
  const advance = (matched: number, unit: number): number => {
    let length = matched;
    while (length > 0 && unit !== needle.charCodeAt(length)) length = borders[length - 1] ?? 0;
    return unit === needle.charCodeAt(length) ? length + 1 : 0;
  };
  for (let at = 1; at < needle.length; at++) borders[at] = advance(borders[at - 1] ?? 0, needle.charCodeAt(at));
  const found: number[] = [];
  for (let at = 0, matched = 0; at < haystack.length && found.length < MOST_PLACES; at++) {
    matched = advance(matched, haystack.charCodeAt(at));
    if (matched === needle.length) found.push(at + 1 - matched);
  }
  return found;
}

/** Tells the caller what a loose match overlooked. */
export function looseNote(given: string[], actual: string[], hadNumbers: boolean): string {
  const differ = (part: (line: string) => string): boolean =>
    given.some((line, index) => part(line) !== part(actual[index] ?? ""));
  const slips = [
    hadNumbers && "line numbers",
    differ((line) => (line.trim() ? indentOf(line) : "")) && "indentation",
    differ((line) => line.slice(line.trimEnd().length)) && "trailing spaces",
    differ((line) => line.trim()) && "quotes or dashes",
  ];
  return `matched loosely, apart from ${slips.filter(Boolean).join(", ") || "white space"}. The file's own style was kept.`;
}
