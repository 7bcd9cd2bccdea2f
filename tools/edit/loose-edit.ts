import { diffArrays } from "diff";
import { indentOf } from "../text/indentation.ts";
import { Lines } from "../text/lines.ts";
import {
  isNumbered,
  keyOf,
  LooseMatcher,
  type LoosePlace,
  looseNote,
  plain,
  restyle,
  type SignedLine,
  withoutNumber,
} from "../text/loose-match.ts";
import { wellFormed } from "../text/lossless-text.ts";
import type { SourceText } from "../text/spans.ts";
import { ToolError } from "../tool.ts";

const MOST_DIFFERENCES = 500;

export interface LooseEdit {
  after: Buffer;
  /** From 1. */
  line: number;
  note: string;
  /** The new text was there already, around the old. */
  isRepeat: boolean;
}

/** The edit at the one place where `oldText` matches loosely, if it has one. Several are refused. */
export function looseEdit(source: SourceText, oldText: string, newText: string, name: string): LooseEdit | undefined {
  const lines = new Lines(source.text);
  const matcher = new LooseMatcher(lines);
  const given = sidesOf(oldText, newText);
  const readings = [{ ...given, hadNumbers: false }];
  if (isNumbered(given.old)) {
    readings.push({
      ...given,
      old: given.old.map(withoutNumber),
      fresh: given.fresh.map(withoutNumber),
      hadNumbers: true,
    });
  }
  for (const { old, fresh, endsLine, joinsNext, hadNumbers } of readings) {
    // A change of nothing but white space or quotes has no meaning once those are overlooked.
    if (!hadNumbers && old.map(keyOf).join("\n") === fresh.map(keyOf).join("\n")) return undefined;
    const open = {
      start: !hadNumbers && /^\S/.test(old[0] ?? ""),
      end: !hadNumbers && !endsLine && /\S$/.test(old.at(-1) ?? ""),
    };
    const places = matcher.placesOf(old, open);
    const [place] = places;
    if (!place) continue;
    if (places.length > 1) {
      throw new ToolError(
        `old_string is not in ${name} exactly, and matches loosely in more than one place ` +
          `(lines ${places.map(({ line }) => line + 1).join(", ")}). Copy the text exactly, with enough around it to pick one.`,
      );
    }
    const { prefix, actual, suffix } = cutOut(matcher.linesAt(place.line, old.length), old, place, open.end);
    const change = changeOf(old, fresh);
    const around = matcher.around(place.line, old.length);
    const styled = (skipsFirst: boolean) => restyle(change, actual, around, skipsFirst);
    // A caller often starts at a line's first visible character, and indents the other lines in full.
    const isRestExact = old.every((line, index) => index === 0 || indentOf(line) === indentOf(actual[index] ?? ""));
    const isFragment = prefix !== "" || (open.start && isRestExact && old.slice(1).some(keyOf));
    const restyled = isFragment ? styled(true) : (styled(false) ?? (open.start ? styled(true) : undefined));
    if (!restyled) return undefined;

    const last = place.line + old.length - 1;
    const rows = withLineEnds(restyled, lines, place.line);
    const isGone = rows.length === 0 && (endsLine || hadNumbers);
    const ending = joinsNext || (isGone && !prefix) ? "" : endOf(lines.at(last));
    const middle = prefix + rows.join("").replace(/\r?\n$/, "") + suffix + ending;
    const isAround = ({ line }: LoosePlace): boolean => line <= place.line && line + fresh.length > last;
    return {
      after: source.withText([lines.slice(0, place.line), middle, lines.slice(last + 1)]),
      line: place.line + 1,
      note: `old_string ${looseNote(old, actual, hadNumbers)}`,
      isRepeat: fresh.length > old.length && matcher.placesOf(fresh, open).some(isAround),
    };
  }
  return undefined;
}

/** Both texts as lines. A line end that closes `oldText` belongs to its last line, and starts no further one. */
function sidesOf(oldText: string, newText: string) {
  const [old = [], fresh = []] = [oldText, newText].map((text) => wellFormed(text).split(/\r?\n/));
  const endsLine = old.at(-1) === "";
  const joinsNext = endsLine && fresh.at(-1) !== "";
  if (endsLine) old.pop();
  if (endsLine && !joinsNext) fresh.pop();
  return { old, fresh, endsLine, joinsNext };
}

/** Splits the file's lines into the match and what its first and last line hold besides. */
function cutOut(whole: string[], old: string[], { column }: LoosePlace, isOpenEnded: boolean) {
  const actual = [...whole];
  const last = whole.length - 1;
  const startOf = (index: number): number => indentOf(plain(whole[index] ?? "")).length + (index === 0 ? column : 0);
  const end = isOpenEnded ? startOf(last) + keyOf(old[last] ?? "").length : undefined;
  const suffix = end === undefined ? "" : (whole[last] ?? "").slice(end);
  actual[last] = (whole[last] ?? "").slice(0, end);
  const prefix = column === 0 ? "" : (whole[0] ?? "").slice(0, startOf(0));
  actual[0] = (actual[0] ?? "").slice(prefix.length);
  return { prefix, actual, suffix };
}

function changeOf(old: string[], fresh: string[]): SignedLine[] {
  const signed = (sign: string, texts: string[]): SignedLine[] => texts.map((text) => ({ sign, text }));
  const parts = diffArrays(old, fresh, { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return [...signed("-", old), ...signed("+", fresh)];
  return parts.flatMap(({ added, removed, value }) => signed(added ? "+" : removed ? "-" : " ", value));
}

/** The lines that a change leaves. A kept line has its own end, and a new one the end of the line before it. */
function withLineEnds(change: SignedLine[], lines: Lines, first: number): string[] {
  let next = first;
  return change.flatMap(({ sign, text }) => {
    if (sign !== "+") next++;
    const at = Math.max(first, next - 1);
    return sign === "-" ? [] : [text + (endOf(lines.at(at)) || endOf(lines.at(at - 1)) || "\n")];
  });
}

function endOf(line = ""): string {
  return line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : "";
}
