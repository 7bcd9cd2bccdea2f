import { Lines } from "../text/lines.ts";
import { foldLineEnds, withoutLineEnd } from "../text/spans.ts";
import type { Hunk } from "./file-patch.ts";

const MOST_PLACES = 5;

/** The lines that a hunk expects to find. */
export function oldLines({ lines }: Hunk): string[] {
  return lines.filter(({ sign }) => sign !== "+").map(({ text }) => text);
}

/** Finds where a file's hunks fit, one after another. Lines are compared exactly, apart from their ends. */
export class HunkFinder {
  /** Every line ends in LF, so that a search for whole lines is a search for a string. */
  private readonly lines: Lines;
  /** Where the last hunk ended, and how far it was from its stated line. */
  private cursor = 0;
  private drift = 0;

  constructor(lines: Lines) {
    const folded = foldLineEnds(lines.text);
    const text = folded === "" || folded.endsWith("\n") ? folded : `${folded}\n`;
    this.lines = text === lines.text ? lines : new Lines(text);
  }

  /** The first few lines, from 0, at which the hunk could be meant. Only one place is an answer. */
  placesOf(hunk: Hunk): number[] {
    const old = oldLines(hunk);
    const places = [...new Set(this.candidates(hunk, old))];
    const [first = 0] = places;
    this.cursor = first + old.length;
    this.drift = first - (hunk.stated ?? first);
    return places;
  }

  fitsSomewhere(hunk: Hunk): boolean {
    return this.candidates(hunk, oldLines(hunk)).length > 0;
  }

  /** Whether what the hunk leaves behind is there, although it still fits at `at`. */
  isApplied(hunk: Hunk, at: number): boolean {
    const { lines, stated } = hunk;
    const signs = lines.map(({ sign }) => sign).join("");
    const added = lines.filter(({ sign, text }) => sign === "+" && text.trim());
    const isOneSided = /^( +\++|\++ +)$/.test(signs);
    // Without line numbers such context is usual, and one more closing line above its like is a common mend.
    if (added.length < (stated === undefined && isOneSided ? 2 : 1)) return false;
    const result = linesLeft(hunk);
    const growth = result.length - oldLines(hunk).length;
    const mayHaveMovedDown = isOneSided ? signs[0] === "+" : at !== stated;
    const starts = growth > 0 ? [at, ...(mayHaveMovedDown ? [at - growth] : [])] : [];
    return starts.some((start) => this.fits(needleOf(result), start));
  }

  /** Whether the hunk's result is at its stated line, and what it replaces no longer is. */
  isAppliedAsStated(hunk: Hunk): boolean {
    const { stated, lines } = hunk;
    if (stated === undefined || !lines.some(({ sign, text }) => sign === "+" && text.trim())) return false;
    return this.fits(needleOf(linesLeft(hunk)), stated) && !this.fits(needleOf(oldLines(hunk)), stated);
  }

  /** For a hunk that fits nowhere: whether its result is in the file, at one place only. */
  holdsResultOf(hunk: Hunk): boolean {
    const signs = hunk.lines.map(({ sign }) => sign).join("");
    const isTelling = signs.includes("+") || /^ .* $/.test(signs);
    return isTelling && this.search(needleOf(linesLeft(hunk)), 0).length === 1;
  }

  missingAnchor({ anchors }: Hunk): string | undefined {
    return anchors?.find((anchor) => this.linesReading(anchor, 0, 1).length === 0);
  }

  private fits(needle: string, at: number): boolean {
    const offset = this.lines.offsetOf(at);
    return offset !== undefined && this.lines.text.startsWith(needle, offset);
  }

  private candidates(hunk: Hunk, old: string[]): number[] {
    const { stated, anchors } = hunk;
    const needle = needleOf(old);
    const fits = (at: number): boolean => this.fits(needle, at);
    const endsFile = hunk.atEnd || hunk.lines.some(({ text }) => !text.endsWith("\n"));
    if (endsFile || (old.length === 0 && anchors?.length === 0)) return [this.lines.length - old.length].filter(fits);
    if (anchors?.length) {
      // A hunk may repeat its anchor as its first line of context.
      const skip = hunk.lines[0]?.sign !== "+" && old[0]?.trim() === anchors.at(-1) ? 0 : 1;
      return this.anchored(anchors).flatMap((at) => this.search(needle, at + skip, 1));
    }
    const expected = stated === undefined ? [] : [stated + this.drift, ...(old.length ? [stated] : [])].filter(fits);
    if (expected.length > 0) return expected;
    const later = anchors ? this.search(needle, this.cursor) : [];
    return later.length > 0 ? later : this.search(needle, 0);
  }

  /** Where the chain of anchors ends, for each line that could be its first. */
  private anchored([outer = "", ...inner]: string[]): number[] {
    const later = this.linesReading(outer, this.cursor, MOST_PLACES);
    const next = (from: number, anchor: string): number =>
      from === -1 ? -1 : (this.linesReading(anchor, from + 1, 1)[0] ?? -1);
    const starts = later.length > 0 ? later : this.linesReading(outer, 0, MOST_PLACES);
    return starts.map((start) => inner.reduce(next, start)).filter((at) => at !== -1);
  }

  private linesReading(anchor: string, from: number, most: number): number[] {
    const found: number[] = [];
    for (let line = from; found.length < most && line < this.lines.length; line++) {
      const offset = this.lines.text.indexOf(anchor, this.lines.offsetOf(line));
      if (offset === -1) break;
      line = this.lines.lineAt(offset);
      if (this.lines.at(line)?.trim() === anchor) found.push(line);
    }
    return found;
  }

  private search(needle: string, from: number, most = MOST_PLACES): number[] {
    const places: number[] = [];
    for (let line = from; places.length < most && line <= this.lines.length; line++) {
      if (!this.fits(needle, line)) {
        const offset = this.lines.text.indexOf(`\n${needle}`, this.lines.offsetOf(line));
        if (offset === -1) break;
        line = this.lines.lineAt(offset + 1);
      }
      places.push(line);
    }
    return places;
  }
}

export function linesLeft({ lines }: Hunk): string[] {
  return lines.filter(({ sign }) => sign !== "-").map(({ text }) => text);
}

function needleOf(lines: string[]): string {
  return lines.map((line) => `${withoutLineEnd(line)}\n`).join("");
}
