import { isNumbered, keyOf, type LooseMatcher, looseNote, restyle, withoutNumber } from "../text/loose-match.ts";
import { withoutLineEnd } from "../text/spans.ts";
import { ToolError } from "../tool.ts";
import type { Hunk } from "./file-patch.ts";

/** For a hunk that fits nowhere exactly: the hunk in the file's own style, if it fits loosely. Two fits are refused. */
export function looseHunk(hunk: Hunk, matcher: LooseMatcher, title: string): { hunk: Hunk; note: string } | undefined {
  const given = hunk.lines.map(({ sign, text }) => ({ sign, text: withoutLineEnd(text) }));
  const without = (left: string, lines = given): string[] =>
    lines.filter(({ sign }) => sign !== left).map(({ text }) => text);
  // A change of nothing but white space or quotes has no meaning once those are overlooked.
  if (without("+").map(keyOf).join("\n") === without("-").map(keyOf).join("\n")) return undefined;

  for (const hadNumbers of isNumbered(without("+")) ? [false, true] : [false]) {
    const change = hadNumbers ? given.map(({ sign, text }) => ({ sign, text: withoutNumber(text) })) : given;
    const old = without("+", change);
    const places = matcher.placesOf(old).map(({ line }) => line);
    const [at] = places;
    if (at === undefined) continue;
    if (places.length > 1) throw ambiguous(`${title} does not match exactly, and loosely it`, places);
    const actual = matcher.linesAt(at, old.length);
    const lines = restyle(change, actual, matcher.around(at, old.length))?.map(({ sign, text }, index) => ({
      sign,
      text: hunk.lines[index]?.text.endsWith("\n") ? `${text}\n` : text,
    }));
    return lines && { hunk: { ...hunk, lines }, note: `${title} ${looseNote(old, actual, hadNumbers)}` };
  }
  return undefined;
}

export function ambiguous(subject: string, places: number[]): ToolError {
  const where = places.map((line) => line + 1).join(", ");
  return new ToolError(`${subject} fits in more than one place (lines ${where}). Add context to pick one.`);
}
